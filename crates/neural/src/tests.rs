//! The models in `test-models` are random. `benchmarks/neural_models.py` made them, and their scores.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::*;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("test-models").join(name)
}

fn scores(model: &Model, sentences: &[&str]) -> Vec<f32> {
    model.score(sentences).into_iter().map(Option::unwrap).collect()
}

#[test]
fn scores_are_those_of_transformers() {
    for name in ["gpt2", "llama"] {
        let text = std::fs::read_to_string(folder(name).join("scores.json")).unwrap();
        let expected: Vec<(String, f32)> = serde_json::from_str(&text).unwrap();
        let sentences = Vec::from_iter(expected.iter().map(|(sentence, _)| sentence.as_str()));
        let found = scores(&Model::open(&folder(name)).unwrap(), &sentences);
        for ((sentence, expected), found) in expected.iter().zip(found) {
            assert!((expected - found).abs() < 1e-3, "{name}, {sentence}: {expected}, {found}");
        }
    }
}

#[test]
fn a_score_does_not_depend_on_the_other_sentences() {
    let model = Model::open(&folder("llama")).unwrap();
    // Several passes' worth, and the longer ones go beyond the model's context.
    let texts = Vec::from_iter((0..60).map(|at| format!("{at} dogs ").repeat(at / 3)));
    let sentences = Vec::from_iter(texts.iter().map(String::as_str));
    for (sentence, together) in sentences.iter().zip(scores(&model, &sentences)) {
        assert!((scores(&model, &[sentence])[0] - together).abs() < 1e-3, "{sentence}");
    }
    assert!(model.score(&[]).is_empty());
}

#[test]
fn a_common_beginning_is_computed_once() {
    let mut prefixes = Prefixes::new(9);
    assert_eq!(prefixes.add(&[1, 2, 3]), [(0, 1), (1, 2), (2, 3)]);
    assert_eq!(prefixes.add(&[1, 2, 4, 5]), [(0, 1), (1, 2), (2, 4), (3, 5)]);
    assert_eq!(prefixes.add(&[2, 2]), [(0, 2), (4, 2)]);
    assert_eq!(prefixes.len(), 5);
}

#[test]
fn a_model_that_cannot_be_run_is_refused_with_the_cause() {
    for (file, old, new, message) in [
        (CONFIG, "\"llama\"", "\"bert\"", "config.json: model_type is \"bert\"; supported"),
        (CONFIG, "\"default\"", "\"yarn\"", "rope_type is \"yarn\""),
        (CONFIG, "\"bos_token_id\": 0", "\"bos_token_id\": 999", "not in the vocabulary"),
        (CONFIG, "\"num_key_value_heads\": 2", "\"num_key_value_heads\": 3", "evenly"),
        (CONFIG, "\"num_key_value_heads\": 2", "\"num_key_value_heads\": 0", "nonzero"),
        (CONFIG, "\"num_hidden_layers\": 2", "\"num_hidden_layers\": 3", "lacks the tensor"),
        (CONFIG, "\"hidden_size\": 16", "\"hidden_size\": 32", "has the shape [258, 16]"),
        (TOKENIZER, "\"og\":257", "\"og\":300", "has token 300"),
        (TOKENIZER, "{", "", "tokenizer.json: "),
        (WEIGHTS, "", "", "model.safetensors: "),
    ] {
        let copy = TempDir::new().unwrap();
        for name in [CONFIG, TOKENIZER, WEIGHTS] {
            std::fs::copy(folder("llama").join(name), copy.path().join(name)).unwrap();
        }
        let text = std::fs::read_to_string(copy.path().join(file)).unwrap_or_default();
        std::fs::write(copy.path().join(file), text.replacen(old, new, 1)).unwrap();
        let error = Model::open(copy.path()).err().expect(message).to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Serves the test models as `tiny/NAME`, and as `cut/NAME` with half of their weights.
fn serve(cache: &TempDir) -> Hub {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let parts = Vec::from_iter(head[0].split([' ', '/']));
            let (owner, name, file) = (parts[2], parts[3], parts[6]);
            let body = std::fs::read(folder(name).join(file)).unwrap_or_default();
            let (status, length) = (if body.is_empty() { 404 } else { 200 }, body.len());
            let sent = if owner == "cut" && file == WEIGHTS { length / 2 } else { length };
            write!(stream, "HTTP/1.1 {status} -\r\ncontent-length: {length}\r\n\r\n").unwrap();
            stream.write_all(&body[..sent]).unwrap();
        }
    });
    Hub { endpoint, token: None, cache: cache.path().to_owned() }
}

#[test]
fn a_model_is_downloaded_once_and_whole_or_not_at_all() {
    let cache = TempDir::new().unwrap();
    let hub = serve(&cache);
    Model::open(&hub.fetch("tiny/gpt2", |_| {}).unwrap()).unwrap();
    hub.fetch("tiny/gpt2", |url| panic!("{url} again")).unwrap();

    let error = |name| hub.fetch(name, |_| {}).unwrap_err().to_string();
    assert!(error("tiny/none").contains("tiny/none/resolve/main/config.json: status 404"));
    assert!(error("cut/gpt2").contains("cannot download"));
    assert!(!cache.path().join("cut/gpt2").join(WEIGHTS).exists());
    for name in ["gpt2", "../gpt2", "/tiny/gpt2", "tiny/gpt2/more", "tiny/.."] {
        assert!(error(name).contains("neither a folder nor"), "{name}");
    }
}
