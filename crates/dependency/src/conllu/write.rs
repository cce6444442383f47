//! Writes finished sentences and scrambled trees.

use std::fmt::Write;

use crate::tree::inverse;
use crate::{Columns, Sentence, Tree, Word};

impl Sentence {
    /// The sentence in CoNLL-U, with the blank line that ends it. Each of `comments` gets a line.
    pub fn to_conllu(&self, comments: &[String]) -> String {
        let mut out = String::new();
        for comment in
            self.tree.labels.iter().chain(comments).chain([&format!("text = {}", self.text())])
        {
            let _ = writeln!(out, "# {comment}");
        }
        let positions = self.positions();
        for token in &self.tokens {
            let mut misc = if token.space_after { "_" } else { "SpaceAfter=No" };
            if token.words.len() > 1 {
                let (first, last) = (token.words.start + 1, token.words.end);
                let _ =
                    writeln!(out, "{first}-{last}\t{}\t_\t_\t_\t_\t_\t_\t_\t{misc}", token.form);
                misc = "_";
            }
            for position in token.words.clone() {
                let node = self.order[position];
                let word = &self.tree.words()[node];
                let spellings = [self.forms[position].as_str(), &word.lemma];
                push_row(&mut out, &self.tree, node, &positions, spellings, &word.features, misc);
            }
        }
        out + "\n"
    }
}

impl Tree {
    /// The tree as realizer input, with the blank line that ends it. The order of the rows depends
    /// on `seed` and the tree alone.
    pub fn scrambled(&self, columns: Columns, seed: u64) -> String {
        let mut order: Vec<_> = (0..self.len()).collect();
        fastrand::Rng::with_seed(seed ^ self.digest(0)).shuffle(&mut order);
        let positions = inverse(&order);
        let mut out: String = self.labels.iter().map(|label| format!("# {label}\n")).collect();
        for node in order {
            let word = &self.words()[node];
            let spellings = match columns {
                Columns::Ud => ["_", &word.lemma],
                Columns::SharedTask => [&word.lemma, "_"],
            };
            push_row(&mut out, self, node, &positions, spellings, &hinted_features(word), "_");
        }
        out + "\n"
    }
}

fn hinted_features(word: &Word) -> String {
    match (word.hint, word.features.as_str()) {
        (0, features) => features.to_owned(),
        (hint, "_") => format!("lin={hint:+}"),
        (hint, features) => format!("lin={hint:+}|{features}"),
    }
}

fn push_row(
    out: &mut String,
    tree: &Tree,
    node: usize,
    positions: &[usize],
    [second, third]: [&str; 2],
    features: &str,
    misc: &str,
) {
    let Word { upos, xpos, relation, .. } = &tree.words()[node];
    let (id, head) = (positions[node] + 1, tree.head(node).map_or(0, |head| positions[head] + 1));
    let _ = writeln!(
        out,
        "{id}\t{second}\t{third}\t{upos}\t{xpos}\t{features}\t{head}\t{relation}\t_\t{misc}"
    );
}
