//! From a sentence to ranked readings, and the treebanks that such rankers learn from.
//!
//! ```
//! let parser = locute::Parser::english();
//! let answer = parser.session().parse("The dog barks.", &Default::default());
//! assert!(answer.results[0].mrs.to_string().contains("_bark_v"));
//! ```

mod features;
mod generative;
mod local;
mod parts;
mod profile;
mod ranker;
mod treebank;

use std::path::Path;
use std::sync::Arc;

use locute_chart::{Notebook, ParseModels, Replayer, Search, Tagger};
pub use locute_chart::{ParseNote, Parsed, Reading, Token};
use locute_files::embedded;
use locute_grammar::Grammar;
use locute_rank::Model;

pub use self::profile::ParseProfile;
pub use self::ranker::ParseRanker;
pub use self::treebank::{GoldSentence, ParseProgress, ParseTreebank};
use crate::models::Shipped;
use crate::{Answer, Error, Result, Status};

/// Its model's parts of speech are those of the Penn Treebank.
const ERG: &str = "ERG (2025)";
static SHIPPED: Shipped = Shipped(&[
    (ERG, embedded!("../../models/erg-2025-parse.model")),
    ("Locute English (1)", embedded!("../../models/english-parse.model")),
]);

/// A grammar with a model. All threads share one, and each has its own [`ParseSession`].
#[derive(Clone)]
pub struct Parser {
    grammar: Arc<Grammar>,
    ranker: Option<Arc<ParseRanker>>,
    tagger: Option<Arc<Tagger>>,
    /// Whether the tagger was trained for this grammar.
    prunes: bool,
    notebook: Arc<Notebook>,
}

impl Parser {
    /// A parser that ranks with `model`, or not at all. If that has no tagger, a shipped one serves
    /// where it suits the grammar.
    pub fn new(grammar: Arc<Grammar>, model: Option<Model>) -> Result<Self> {
        let mut tagger = model.as_ref().map(ranker::tagger_of).transpose()?.flatten();
        let mut prunes = tagger.is_some();
        if tagger.is_none() {
            let mut source = SHIPPED.for_version(grammar.version())?;
            prunes = source.is_some() && model.is_some();
            if source.is_none() && grammar.is_enabled("english-pos-tagger") {
                source = SHIPPED.for_version(ERG)?;
            }
            tagger = source.as_ref().map(ranker::tagger_of).transpose()?.flatten();
        }
        let ranker = model.map(|model| ParseRanker::new(grammar.clone(), model)).transpose()?;
        let notebook = crate::grammars::notebook(&grammar, "parsing");
        Ok(Self {
            grammar,
            ranker: ranker.map(Arc::new),
            tagger: tagger.map(Arc::new),
            prunes,
            notebook,
        })
    }

    /// A parser with the model that Locute ships for this grammar, or else with the one that the
    /// grammar's configuration names, if there is either.
    pub fn with_default_model(grammar: Arc<Grammar>) -> Result<Self> {
        Self::open(grammar, None)
    }

    /// A parser with the model in a file, with no model for `none`, or else with the default.
    pub fn open(grammar: Arc<Grammar>, model: Option<&Path>) -> Result<Self> {
        let model = SHIPPED.choose(&grammar, model)?;
        Self::new(grammar, model)
    }

    /// The built-in English grammar and its model.
    pub fn english() -> Self {
        Self::with_default_model(Arc::new(crate::english()))
            .expect("they were built for each other")
    }

    /// The grammar.
    pub fn grammar(&self) -> &Arc<Grammar> {
        &self.grammar
    }

    /// The ranker, if there is a model.
    pub fn ranker(&self) -> Option<&ParseRanker> {
        self.ranker.as_deref()
    }

    /// Fails if a search names a root that the grammar lacks.
    pub fn check(&self, search: &Search) -> Result<()> {
        locute_chart::Parser::check_search(&self.grammar, search).map_err(Error::Unusable)
    }

    /// One thread's working state. Keep it for many inputs: it gets faster as it goes.
    pub fn session(&self) -> ParseSession<'_> {
        let chart = chart_parser(&self.grammar, self.notebook.clone());
        ParseSession { parser: self, chart, replayer: None }
    }
}

fn chart_parser(grammar: &Grammar, notebook: Arc<Notebook>) -> locute_chart::Parser<'_> {
    locute_chart::Parser::with_notebook(grammar, notebook)
        .expect("its rules were checked when it was compiled")
}

/// One thread's use of a [`Parser`].
pub struct ParseSession<'p> {
    parser: &'p Parser,
    chart: locute_chart::Parser<'p>,
    replayer: Option<Replayer<'p>>,
}

impl ParseSession<'_> {
    /// The best readings of a sentence.
    pub fn parse(&mut self, sentence: &str, search: &Search) -> Answer<Reading> {
        self.search(sentence, search).into()
    }

    /// As [`parse`](Self::parse), with all that the search found out.
    pub fn search(&mut self, sentence: &str, search: &Search) -> Parsed {
        self.search_if_read(Token::split(&self.parser.grammar, sentence), search)
    }

    /// As [`search`](Self::search), for tokens in the YY notation.
    pub fn search_yy(&mut self, tokens: &str, search: &Search) -> Parsed {
        self.search_if_read(Token::read_yy(tokens), search)
    }

    fn search_if_read(
        &mut self,
        read: std::result::Result<Vec<Token>, String>,
        search: &Search,
    ) -> Parsed {
        match read {
            Ok(tokens) => self.search_tokens(&tokens, search),
            Err(why) => Parsed { notes: vec![ParseNote::Invalid(why)], ..Parsed::default() },
        }
    }

    /// As [`search`](Self::search), for a lattice of tokens.
    pub fn search_tokens(&mut self, tokens: &[Token], search: &Search) -> Parsed {
        let Parser { ranker, tagger, prunes, .. } = self.parser;
        let models =
            ParseModels { tagger: tagger.as_deref(), prunes: *prunes, ..Default::default() };
        let Some(ranker) = ranker else { return self.chart.parse(tokens, search, models) };
        let wider = Search { results: search.results.max(ranker.candidates()), ..search.clone() };
        let mut parsed = self.chart.parse(tokens, &wider, ranker.added_to(models));
        ranker.rerank(&mut parsed.readings);
        parsed.readings.truncate(search.results);
        parsed
    }

    /// A reading as a tree of the grammar's short labels, such as `("S" ("NP" ("Kim")) …)`.
    pub fn labelled_tree(&mut self, reading: &Reading) -> String {
        let grammar = &self.parser.grammar;
        let replayer = self.replayer.get_or_insert_with(|| Replayer::new(grammar));
        replayer.labelled_tree(&reading.derivation(grammar)).unwrap_or_default()
    }
}

impl From<Parsed> for Answer<Reading> {
    fn from(Parsed { readings, notes, .. }: Parsed) -> Self {
        let has = |test: fn(&ParseNote) -> bool| notes.iter().any(test);
        let is_cut = has(|note| matches!(note, ParseNote::Limit(_)));
        let answer = Self::of_search(readings, !is_cut, &notes);
        match has(|note| matches!(note, ParseNote::Invalid(_))) {
            true => Self { status: Status::Invalid, ..answer },
            false => answer,
        }
    }
}
