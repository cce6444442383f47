//! Finds a grammar: the built-in one, an image, or sources whose image is cached.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use locute_chart::Notebook;
use locute_files::Stored;
use locute_grammar::{Grammar, IMAGE};

use crate::Result;

/// The built-in English grammar.
pub fn english() -> Grammar {
    let image = include_bytes!(concat!(env!("OUT_DIR"), "/english.image"));
    let stored = Stored::from_bytes("the built-in grammar", image, IMAGE)
        .expect("it was built with this program");
    Grammar::load(&stored).expect("it was built with this program")
}

/// The `config.tdl` of a grammar's folder, or else `path` itself.
fn config_in(path: &Path) -> PathBuf {
    let places = ["config.tdl", "ace/config.tdl"].map(|place| path.join(place));
    places.into_iter().find(|config| config.is_file()).unwrap_or_else(|| path.to_owned())
}

/// Compiles the grammar of a `config.tdl` or of its folder, with the `.mem` model that this names.
pub fn compile_grammar(config: &Path) -> Result<Grammar> {
    let mut grammar = Grammar::compile(&config_in(config))?;
    locute_chart::Generator::check_grammar(&grammar).map_err(crate::Error::Unusable)?;
    locute_chart::Parser::check_grammar(&grammar).map_err(crate::Error::Unusable)?;
    if let Some(model) = grammar.model_file().map(locute_rank::Model::open).transpose()? {
        grammar.attach_model(model.without_names().to_bytes());
    }
    Ok(grammar)
}

/// Opens an image, or the grammar of a `config.tdl` or of its folder. That is compiled once, and again
/// whenever one of its files has changed. Also says whether it was compiled just now.
pub fn open_grammar(path: &Path) -> Result<(Grammar, bool)> {
    let path = &config_in(path);
    if Stored::kind_of(path).is_some()
        || path.extension().is_none_or(|extension| extension != "tdl")
    {
        return Ok((Grammar::open(path)?, false));
    }
    let cached = cache_entry(path);
    let known = cached.as_ref().and_then(|image| Grammar::open(image).ok());
    if let Some(grammar) = known.filter(Grammar::is_current) {
        return Ok((grammar, false));
    }
    let grammar = compile_grammar(path)?;
    // The cache only saves time, so a read-only or full disk is no reason to stop.
    let _ = cached
        .map(|image| (image.parent().map(std::fs::create_dir_all), grammar.image().save(&image)));
    Ok((grammar, true))
}

/// `LOCUTE_CACHE`, or else one in the system's folder for caches.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("LOCUTE_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("locute")))
}

/// Where the sessions of a grammar's generator or parser pool what they learn; `task` says which.
/// For a grammar that is large enough to start slowly, this lasts from run to run.
pub(crate) fn notebook(grammar: &Grammar, task: &str) -> Arc<Notebook> {
    const MANY_TYPES: usize = 4000;
    let folder = cache_folder().filter(|_| grammar.types().count() > MANY_TYPES);
    let file = folder.map(|folder| folder.join(format!("{:016x}.{task}", grammar.fingerprint())));
    Arc::new(file.map(Notebook::in_file).unwrap_or_default())
}

fn cache_entry(config: &Path) -> Option<PathBuf> {
    let folder = cache_folder()?;
    // Another build may compile differently, so the built-in image's hash stands for the compiler.
    let compiler =
        include_bytes!(concat!(env!("OUT_DIR"), "/english.image")).first_chunk::<64>()?;
    let config = std::path::absolute(config).ok()?;
    let key =
        [config.as_os_str().as_encoded_bytes(), env!("CARGO_PKG_VERSION").as_bytes(), compiler]
            .concat();
    Some(folder.join(format!("{:016x}.image", xxhash_rust::xxh3::xxh3_64(&key))))
}
