//! Human evaluation, as in Velldal (2007, 8.1). A [`Study`] gives a blind form for judges to fill
//! in, and a key. Their [`Answers`] and the key give a [`Report`].

mod answers;
mod form;
mod report;
mod study;

pub use answers::Answers;
pub use report::{Agreement, Pair, Report, Standing};
pub use study::{Design, Study, System};

use std::path::Path;

use crate::{Error, Result};

/// Of keys and of answers.
const VERSION: u32 = 1;

fn read_json<T: serde::de::DeserializeOwned>(path: &Path, kind: &str) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let text = locute_files::read_text(path)?;
    let foreign = |cause| Error::unfit(path, format!("not {kind}: {cause}"));
    let Versioned { version } = serde_json::from_str(&text).map_err(foreign)?;
    if version > VERSION {
        let problem =
            format!("has format version {version}, and this Locute reads up to {VERSION}");
        return Err(Error::unfit(path, problem));
    }
    serde_json::from_str(&text).map_err(foreign)
}
