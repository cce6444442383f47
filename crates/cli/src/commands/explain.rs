use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use locute::chart::Generated;
use locute::{Answer, Generator};

use crate::grammar_options::{GeneratorOptions, SearchOptions};
use crate::meanings;

/// Say why a meaning comes out as it does, or not at all
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locute explain -g erg.image odd.mrs")]
pub(crate) struct Explain {
    /// MRS, DMRS or EDS in any of their notations, or profiles; none or `-` is standard input
    files: Vec<PathBuf>,
    #[command(flatten)]
    generator: GeneratorOptions,
    /// How many features to show
    #[arg(long, default_value_t = 10, value_name = "N")]
    features: usize,
    #[command(flatten)]
    search: SearchOptions,
}

impl Explain {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (generator, search) = (self.generator.open()?, self.search.search(2));
        generator.check(&search)?;
        let mut has_failure = false;
        let work = |session: &mut locute::Session, (_, request): &meanings::Request| {
            request.clone().and_then(|(mrs, directives)| {
                Ok(session.search(&mrs, &search.with_directives(&directives)?))
            })
        };
        let deliver = |(id, _): meanings::Request, generated: Option<Result<Generated, String>>| {
            let mut out = io::stdout().lock();
            has_failure |=
                !matches!(&generated, Some(Ok(generated)) if !generated.realizations.is_empty());
            match generated {
                Some(Ok(generated)) => self.report(&generator, id, &generated, &mut out),
                Some(Err(why)) => writeln!(out, "Input {id}: invalid\n  {why}\n"),
                None => writeln!(
                    out,
                    "Input {id}: failed\n  {}\n",
                    Answer::<()>::internal_error().messages[0]
                ),
            }
        };
        locute::map_in_order(
            meanings::read_requests(&self.files)?,
            1,
            || generator.session(),
            work,
            deliver,
        )?;
        Ok(ExitCode::from(u8::from(has_failure)))
    }

    fn report(
        &self,
        generator: &Generator,
        id: i64,
        generated: &Generated,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let answer = Answer::from(generated.clone());
        writeln!(out, "Input {id}: {}", format!("{:?}", answer.status).to_lowercase())?;
        (1..).zip(&answer.results).try_for_each(|(rank, found)| {
            writeln!(out, "  {rank}. {}  ({:.2})", found.surface, found.score)
        })?;
        answer.messages.iter().try_for_each(|message| writeln!(out, "  {message}"))?;
        if !generated.defaults.is_empty() {
            writeln!(out, "Defaults that the VPM filled in (--no-defaults leaves them open):")?;
            generated.defaults.iter().try_for_each(|default| writeln!(out, "  {default}"))?;
        }
        match (&answer.results[..], generator.ranker()) {
            ([first, second], Some(_)) => {
                writeln!(out, "What puts the first above the second:")?;
                let mut differences = locute::rank::differences(
                    generator.explain(&generated.input, first),
                    generator.explain(&generated.input, second),
                )
                .into_iter()
                .take(self.features);
                differences
                    .try_for_each(|(feature, gain)| writeln!(out, "  {gain:+7.3}  {feature}"))?;
            }
            ([_, _], None) => writeln!(out, "There is no model, so the smaller tree comes first.")?,
            _ => {}
        }
        let counts = generated.counts;
        writeln!(
            out,
            "The search made {} words, {} edges and {} unfinished edges.\n",
            counts.words, counts.edges, counts.active_edges
        )
    }
}
