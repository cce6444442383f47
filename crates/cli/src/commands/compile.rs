use std::path::PathBuf;
use std::process::ExitCode;

use locute::files::refuse_overwrite;

/// Compile a grammar into an image
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locute compile erg/ace/config.tdl -o erg.image")]
pub(crate) struct Compile {
    /// The grammar's ACE configuration
    pub(crate) config: PathBuf,
    /// Where to write the image
    #[arg(short, long, value_name = "IMAGE")]
    pub(crate) output: PathBuf,
}

impl Compile {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let grammar = locute::compile_grammar(&self.config)?;
        refuse_overwrite(&self.output, grammar.source_files())?;
        grammar.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
        grammar.image().save(&self.output)?;
        let (types, entries, rules) =
            (grammar.types().count(), grammar.lexicon().ids().len(), grammar.rules().len());
        eprintln!("compiled {types} types, {entries} lexical entries and {rules} rules");
        Ok(ExitCode::SUCCESS)
    }
}
