//! Treebanked text without its markup.

use std::sync::LazyLock;

use regex::Regex;

/// An empty element such as `⌊✎⌋`; an opening such as `⌊/`; or a closing, with any attributes.
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("⌊.⌋|⌊.|(¦[^⌊⌋]*)?.⌋").expect("it is well formed"));

/// Removes Grammar Markup Language, which Wikipedia and blog profiles have: `⌊/word/⌋` becomes `word`.
pub fn plain_text(marked: &str) -> String {
    let text = if marked.contains(['⌊', '⌋']) {
        MARKUP.replace_all(marked, "")
    } else {
        marked.into()
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn elements_leave_their_text() {
        assert_eq!(super::plain_text("⌊δ⌊∗An ⌊>ant>⌋∗⌋ ⌊✎⌋ is ⌊=small¦2=⌋.δ⌋"), "An ant is small.");
    }
}
