//! One module for each command.

mod asymmetries;
mod compile;
mod completions;
mod convert;
mod evaluate;
mod experiment;
mod explain;
mod export;
mod generate;
mod info;
mod judge;
mod lm;
mod merge;
mod paraphrase;
mod parse;
mod parse_treebank;
mod realize;
mod replay;
mod rerank;
mod score;
mod scramble;
mod serve;
mod train;
mod transfer;
mod treebank;
mod triples;

use std::process::ExitCode;

pub(crate) use self::compile::Compile;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Convert(convert::Convert),
    Generate(generate::Generate),
    Explain(explain::Explain),
    Transfer(transfer::Transfer),
    Triples(triples::Triples),
    Serve(serve::Serve),
    Merge(merge::Merge),
    Info(info::Info),
    Completions(completions::Completions),
    Parse(parse::Parse),
    Paraphrase(paraphrase::Paraphrase),
    Compile(compile::Compile),
    Replay(replay::Replay),
    Treebank(treebank::Treebank),
    Realize(realize::Realize),
    Scramble(scramble::Scramble),
    Asymmetries(asymmetries::Asymmetries),
    Train(train::Train),
    Evaluate(evaluate::Evaluate),
    Experiment(experiment::Experiment),
    Rerank(rerank::Rerank),
    Export(export::Export),
    Score(score::Score),
    #[command(subcommand)]
    Lm(lm::Lm),
    #[command(subcommand)]
    Judge(judge::Judge),
}

impl Command {
    /// An error means that nothing could run; exit status 1 that some input gave no result.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Convert(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Transfer(command) => command.run(),
            Self::Triples(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Parse(command) => command.run(),
            Self::Paraphrase(command) => command.run(),
            Self::Compile(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Treebank(command) => command.run(),
            Self::Realize(command) => command.run(),
            Self::Scramble(command) => command.run(),
            Self::Asymmetries(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Experiment(command) => command.run(),
            Self::Rerank(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Score(command) => command.run(),
            Self::Lm(command) => command.run(),
            Self::Judge(command) => command.run(),
        }
    }
}
