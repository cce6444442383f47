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
    Generate(generate::Generate),
    Explain(explain::Explain),
    Parse(parse::Parse),
    Paraphrase(paraphrase::Paraphrase),
    Transfer(transfer::Transfer),
    Realize(realize::Realize),
    Serve(serve::Serve),
    Compile(compile::Compile),
    Replay(replay::Replay),
    Treebank(treebank::Treebank),
    Train(train::Train),
    Evaluate(evaluate::Evaluate),
    Experiment(experiment::Experiment),
    Rerank(rerank::Rerank),
    Score(score::Score),
    #[command(subcommand)]
    Lm(lm::Lm),
    #[command(subcommand)]
    Judge(judge::Judge),
    Convert(convert::Convert),
    Scramble(scramble::Scramble),
    Triples(triples::Triples),
    Asymmetries(asymmetries::Asymmetries),
    Export(export::Export),
    Merge(merge::Merge),
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    /// An error means that nothing could run; exit status 1 that some input gave no result.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Generate(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Parse(command) => command.run(),
            Self::Paraphrase(command) => command.run(),
            Self::Transfer(command) => command.run(),
            Self::Realize(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Compile(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Treebank(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Experiment(command) => command.run(),
            Self::Rerank(command) => command.run(),
            Self::Score(command) => command.run(),
            Self::Lm(command) => command.run(),
            Self::Judge(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Scramble(command) => command.run(),
            Self::Triples(command) => command.run(),
            Self::Asymmetries(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
