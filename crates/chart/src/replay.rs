//! Rebuilds a stored derivation, which tests the compiler and the unifier against a treebank.

use locute_grammar::{Cell, Grammar, Heap, Node, Restrictor};
use locute_mrs::Mrs;
use locute_tsdb::{Derivation, Terminal};
use rustc_hash::FxHashMap;

/// Tokens are nested a few levels; this only guards the stack.
const MAX_TOKEN_DEPTH: usize = 100;

/// One thread's means of rebuilding derivations.
pub struct Replayer<'g> {
    grammar: &'g Grammar,
    heap: Heap,
    finished: Restrictor,
    rules: FxHashMap<&'g str, (&'g [Cell], Vec<u32>)>,
}

impl<'g> Replayer<'g> {
    /// A replayer for derivations of this grammar.
    pub fn new(grammar: &'g Grammar) -> Self {
        let rules = grammar.rules().iter().map(|rule| {
            let structure = grammar.rule_structure(rule);
            (rule.name.as_str(), (structure, grammar.daughter_positions(structure)))
        });
        let finished = Restrictor::new(grammar.types(), &grammar.shape().deleted_daughters, &[]);
        Self { grammar, heap: Heap::new(grammar.types()), finished, rules: rules.collect() }
    }

    /// The MRS of a derivation, or where it fails to unify.
    pub fn replay(&mut self, derivation: &Derivation) -> Result<Mrs, String> {
        self.heap.forget_strings();
        let sign = self.build(&derivation.top, &mut |_, _| {})?;
        let node = self.heap.mount(&sign);
        Ok(self.grammar.external_mrs(&mut self.heap, node))
    }

    /// A derivation as a tree of the grammar's short labels, such as `("S" ("NP" ("Kim")) …)`.
    pub fn labelled_tree(&mut self, derivation: &Derivation) -> Result<String, String> {
        let (grammar, mut labels) = (self.grammar, Vec::new());
        self.heap.forget_strings();
        self.build(&derivation.top, &mut |heap, sign| labels.push(grammar.label(heap, sign)))?;
        fn write(node: &locute_tsdb::Node, labels: &mut impl Iterator<Item = String>) -> String {
            let mut parts: Vec<String> =
                node.daughters.iter().map(|daughter| write(daughter, labels)).collect();
            parts.extend(node.terminal.iter().map(|terminal| format!("({:?})", terminal.form)));
            format!("({:?} {})", labels.next().unwrap_or_default(), parts.join(" "))
        }
        Ok(write(&derivation.top, &mut labels.into_iter()))
    }

    /// Shows `built` each sign, daughters first.
    fn build(
        &mut self,
        node: &locute_tsdb::Node,
        built: &mut dyn FnMut(&mut Heap, &[Cell]),
    ) -> Result<Vec<Cell>, String> {
        let daughters: Vec<_> = node
            .daughters
            .iter()
            .map(|daughter| self.build(daughter, built))
            .collect::<Result<_, _>>()?;
        self.heap.clear();
        let name = node.entity.to_lowercase();
        let root = match &node.terminal {
            Some(terminal) => self.word(&name, terminal),
            None => self.phrase(&name, &daughters),
        };
        let sign = root
            .and_then(|root| self.heap.extract(root, &self.finished).ok_or_else(|| self.clash()));
        let sign = sign.map_err(|why| {
            format!("at `{}` ({} to {}), {why}", node.entity, node.start, node.end)
        })?;
        built(&mut self.heap, &sign);
        self.heap.clear();
        Ok(sign)
    }

    fn clash(&self) -> String {
        self.heap.describe(&self.heap.clash())
    }

    fn phrase(&mut self, name: &str, daughters: &[Vec<Cell>]) -> Result<Node, String> {
        let (structure, positions) = self.rules.get(name).ok_or("the grammar has no such rule")?;
        if positions.len() != daughters.len() {
            return Err(format!(
                "the rule takes {} daughters, not {}",
                positions.len(),
                daughters.len()
            ));
        }
        let mother = self.heap.mount(structure);
        for (number, (&position, daughter)) in (1..).zip(positions.iter().zip(daughters)) {
            let daughter = self.heap.mount(daughter);
            if !self.heap.unify(mother.at(position), daughter) {
                return Err(format!("in daughter {number}, {}", self.clash()));
            }
        }
        Ok(mother)
    }

    fn word(&mut self, name: &str, terminal: &Terminal) -> Result<Node, String> {
        let grammar = self.grammar;
        // ACE's generator writes a generic entry as `name["Constant"]`.
        let entry = grammar.lexicon().named(name.split('[').next().unwrap_or(name));
        let sign =
            grammar.lexicon().build(entry.ok_or("the grammar has no such entry")?, &mut self.heap);
        let Some(path) =
            grammar.path_setting("lexicon-tokens-path").filter(|_| !terminal.tokens.is_empty())
        else {
            return Ok(sign);
        };
        let mut tokens = Vec::new();
        for token in &terminal.tokens {
            let (node, mut text) =
                (self.heap.add(locute_grammar::Type::TOP), token.structure.as_str());
            self.read_token(node, &mut text, &mut Vec::new(), 0).ok_or_else(|| {
                format!(
                    "a token does not fit the grammar, just before `{}`",
                    text.chars().take(30).collect::<String>()
                )
            })?;
            tokens.push(node);
        }
        let heap = &mut self.heap;
        let last = grammar
            .path_setting("lexicon-last-token-path")
            .and_then(|path| heap.make_path(sign, &path));
        let is_installed = heap
            .make_path(sign, &path)
            .is_some_and(|list| grammar.shape().fill_list(heap, list, &tokens))
            && last.zip(tokens.last()).is_none_or(|(slot, &token)| heap.unify(slot, token));
        if is_installed { Ok(sign) } else { Err(format!("with its tokens, {}", self.clash())) }
    }

    /// Reads `#1=type [ FEATURE value … ]` into a node.
    fn read_token<'t>(
        &mut self,
        node: Node,
        text: &mut &'t str,
        tags: &mut Vec<(&'t str, Node)>,
        depth: usize,
    ) -> Option<()> {
        *text = text.trim_start();
        if text.starts_with('#') {
            let (tag, rest) = text.split_at(
                text[1..].find(|c: char| !c.is_ascii_digit()).map_or(text.len(), |end| end + 1),
            );
            let tagged =
                tags.iter().find(|(known, _)| *known == tag).map_or(node, |&(_, node)| node);
            tags.push((tag, node));
            self.heap.unify(node, tagged).then_some(())?;
            *text = rest;
            let Some(rest) = rest.strip_prefix('=') else { return Some(()) };
            *text = rest;
        }
        let ty = if text.starts_with('"') {
            self.heap.string(&string(text)?)
        } else {
            self.grammar.types().named(word(text))?
        };
        (depth < MAX_TOKEN_DEPTH && self.heap.constrain(node, ty)).then_some(())?;
        if let Some(rest) = text.trim_start().strip_prefix('[') {
            *text = rest;
            while let feature = word(text)
                && feature != "]"
            {
                let value = self.heap.make_path(node, &[self.grammar.types().feature(feature)?])?;
                self.read_token(value, text, tags, depth + 1)?;
            }
        }
        Some(())
    }
}

fn word<'t>(text: &mut &'t str) -> &'t str {
    let start = text.trim_start();
    let (word, rest) = start.split_at(start.find(' ').unwrap_or(start.len()));
    *text = rest;
    word
}

pub(crate) fn string(text: &mut &str) -> Option<String> {
    let (mut characters, mut string) = (text[1..].chars(), String::new());
    loop {
        match characters.next()? {
            '"' => break,
            '\\' => string.push(characters.next()?),
            other => string.push(other),
        }
    }
    *text = characters.as_str();
    Some(string)
}
