use std::path::PathBuf;
use std::process::ExitCode;

use locute::RealizationRanker;
use locute::files::refuse_overwrite;
use locute::rank::{Learner, Ranker, Training, formats};

use crate::options::Threads;
use crate::trees::{TreeTraining, are_trees};

/// Train a ranker, or a tree realizer from CoNLL-U
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute train treebank -o ranker.model\n  locute train train.conllu -o trees.model"
)]
pub(crate) struct Train {
    /// CoNLL-U files; or treebank folders, candidate stores, TADM events, SVMlight files or JSON Lines
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Leave out the features' names: the model is smaller, but cannot be exported
    #[arg(long)]
    no_names: bool,
    /// Keep a remark in the model, such as credit="…"; may be repeated
    #[arg(long, value_name = "NAME=TEXT", value_parser = name_and_text)]
    metadata: Vec<(String, String)>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    trees: TreeTraining,
}

fn name_and_text(argument: &str) -> Result<(String, String), &'static str> {
    let (name, text) = argument.split_once('=').ok_or("expected NAME=TEXT")?;
    Ok((name.to_owned(), text.to_owned()))
}

impl Train {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        self.threads.start()?;
        refuse_overwrite(&self.output, formats::files(&self.data)?)?;
        if are_trees(&self.data)? {
            let seed = self.training.seed;
            let is_plain = self.training == Training { seed, ..Training::default() };
            anyhow::ensure!(
                is_plain && !self.no_names && self.metadata.is_empty(),
                "a ranker's options do not apply to CoNLL-U"
            );
            return self.trees.run(&self.data, &self.output, seed);
        }
        anyhow::ensure!(
            self.trees == TreeTraining::default(),
            "a tree realizer's options apply only to CoNLL-U"
        );
        self.train_ranker()?;
        Ok(ExitCode::SUCCESS)
    }

    fn train_ranker(self) -> anyhow::Result<()> {
        self.training.check()?;
        let lists = formats::read(&self.data)?;
        let (items, candidates, features) =
            (lists.len(), lists.candidates(), lists.features().len());
        eprintln!("read {items} items with {candidates} candidates; {features} features vary");
        let trained = self.training.train(&lists)?;
        if self.training.learner != Learner::None {
            let tuned = if trained.tuned { " (tuned)" } else { "" };
            eprintln!(
                "trained on {} items: {} features, variance {}{tuned}, objective {:.6} after {} iterations",
                trained.items,
                trained.features,
                trained.variance,
                trained.objective,
                trained.iterations
            );
            if trained.target != self.training.target {
                eprintln!("tuning chose the target {}", serde_json::json!(trained.target));
            }
            anyhow::ensure!(
                trained.scoring.features() > 0,
                "no feature got a weight, so the model would rank nothing"
            );
            if trained.iterations >= self.training.max_iterations {
                eprintln!("warning: training stopped at --max-iterations, before it converged");
            }
        }
        let mut ranker = trained.ranker(!self.no_names);
        let variance = Some(trained.variance).filter(|&variance| variance > 0.0);
        let used = Training { variance, target: trained.target, ..self.training };
        if let Ranker::Linear(model) = &mut ranker {
            RealizationRanker::add_first_pass(model, &lists, &used)?;
        }
        let metadata = &mut ranker.extras_mut().metadata;
        metadata.insert("training".into(), serde_json::to_string(&used)?);
        metadata.extend(self.metadata);
        Ok(ranker.save(&self.output)?)
    }
}
