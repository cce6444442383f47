//! Reads tables of irregular forms: lines of `form RULE stem`.

use crate::dictionary::Interner;
use crate::grammar::Irregulars;
use crate::lexicon::Index;
use crate::source::{Place, Result, Sources};
use crate::spelling::Affix;
use crate::tdl::Config;
use crate::{Rule, Side};

const KEY: &str = "irregular-forms";
/// Where ACE looks if the configuration does not say.
const DEFAULT_FILE: &str = "../irregs.tab";

pub(super) fn read(
    config: &Config,
    sources: &mut Sources,
    rules: &mut [Rule],
) -> Result<Irregulars> {
    let mut files: Vec<&str> = config.values(KEY).iter().map(String::as_str).collect();
    if files.is_empty() && sources.finds(DEFAULT_FILE, config.start) {
        files.push(DEFAULT_FILE);
    }
    let suffix = config.value("irregular-form-rule-suffix").unwrap_or_default();
    let (mut words, mut by_stem, mut by_form) = (Interner::default(), Vec::new(), Vec::new());
    let mut unknown_rules = Vec::new();
    for file in files {
        let start = sources.add_named(file, config.place(KEY))?;
        let mut offset = 0;
        for line in sources.text(start).split_inclusive('\n') {
            let place = Place { offset, ..start };
            offset += line.len() as u32;
            let (form, name, stem) = match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] => continue,
                [first, ..] if first.starts_with([';', '"']) => continue,
                [form, rule, stem, ..] => (form, format!("{rule}{suffix}").to_lowercase(), stem),
                _ => {
                    sources.warn(place, "expected a form, a rule and a stem".to_owned());
                    continue;
                }
            };
            if let Some(rule) = rules.iter_mut().find(|rule| rule.name == name) {
                // A rule with irregular forms alone leaves other words as they are.
                rule.affix.get_or_insert_with(|| Affix {
                    side: Side::Suffix,
                    patterns: vec![(vec![], vec![])],
                });
                by_stem.push((format!("{name} {stem}"), words.intern(form)));
                by_form.push((format!("{name} {}", form.to_lowercase()), words.intern(stem)));
            } else if !unknown_rules.contains(&name) {
                sources.warn(place, format!("there is no rule `{name}`"));
                unknown_rules.push(name);
            }
        }
    }
    Ok(Irregulars {
        words: words.iter().collect(),
        by_rule_and_stem: Index::new(by_stem),
        by_rule_and_form: Index::new(by_form),
    })
}
