//! Compiles the built-in grammar, so that the program starts from its image.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=english");
    let grammar = locute_grammar::Grammar::compile(Path::new("english/config.tdl"))
        .unwrap_or_else(|error| panic!("{error}"));
    grammar.warnings().iter().for_each(|warning| println!("cargo::warning={}", warning.message));
    let image =
        Path::new(&std::env::var_os("OUT_DIR").expect("Cargo sets this")).join("english.image");
    grammar.without_sources().image().save(&image).unwrap_or_else(|error| panic!("{error}"));
}
