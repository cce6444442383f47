//! Text decoding, whole-or-nothing writing and the stored container.

use std::fs;

use locute_files::{Format, Stored, StoredWriter, composed, decomposed, read_text, write_whole};

const SAMPLE: Format = Format { kind: "sample", version: 2 };

fn sample() -> Vec<u8> {
    let mut writer = StoredWriter::new(SAMPLE);
    writer.table("numbers", &[1u64, 2, 3]);
    writer.strings("words", &["ä", "", "dog"].into_iter().collect());
    writer.value("title", &"a title");
    writer.into_bytes()
}

fn refusal(bytes: &[u8], format: Format) -> String {
    Stored::from_bytes("file", bytes, format).err().unwrap().to_string()
}

#[test]
fn sections_come_back() {
    let stored = Stored::from_bytes("file", &sample(), SAMPLE).unwrap();
    assert_eq!(*stored.table::<u64>("numbers").unwrap(), [1, 2, 3]);
    assert!(stored.strings("words").unwrap().iter().eq(["ä", "", "dog"]));
    assert_eq!(stored.value::<String>("title").unwrap(), "a title");
}

#[test]
fn foreign_cut_damaged_and_newer_files_are_refused() {
    let mut bytes = sample();
    assert!(refusal(b"hello", SAMPLE).contains("not a Locute sample"));
    assert!(refusal(&bytes, Format { kind: "model", version: 2 }).contains("found a sample"));
    assert!(refusal(&bytes, Format { version: 1, ..SAMPLE }).contains("upgrade"));
    assert!(refusal(&bytes[..100], SAMPLE).contains("has 100 of its"));
    bytes[70] ^= 1;
    assert!(refusal(&bytes, SAMPLE).contains("damaged"));
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    write_whole(&path, |file| file.write_all(b"old")).unwrap();
    let failed =
        write_whole(&path, |file| file.write_all(b"new").and(Err(std::io::Error::other("full"))));
    assert!(failed.is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_descriptor_is_added_to_and_its_file_is_not_replaced() {
    use std::{io::Write, os::fd::AsRawFd};

    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"earlier ").unwrap();
    let path = format!("/dev/fd/{}", log.as_raw_fd());
    write_whole(path.as_ref(), |file| file.write_all(b"later")).unwrap();
    assert_eq!(fs::read(log.path()).unwrap(), b"earlier later");
}

#[test]
fn byte_order_marks_are_obeyed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    for bytes in [&b"\xEF\xBB\xBFh\xC3\xA9"[..], b"\xFF\xFEh\0\xE9\0"] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(read_text(&path).unwrap(), "hé");
    }
}

#[test]
fn no_changed_bit_and_no_cut_goes_unnoticed() {
    let whole = sample();
    for at in 0..whole.len() {
        assert!(Stored::from_bytes("file", &whole[..at], SAMPLE).is_err(), "cut at {at}");
        for bit in 0..8 {
            let mut bytes = whole.clone();
            bytes[at] ^= 1 << bit;
            assert!(Stored::from_bytes("file", &bytes, SAMPLE).is_err(), "byte {at}, bit {bit}");
        }
    }
}

#[test]
fn accents_are_joined_and_parted_but_no_sign_becomes_its_twin() {
    let (joined, parted) =
        ("é 한 \u{2126}\u{f939} å", "e\u{301} \u{1112}\u{1161}\u{11ab} \u{2126}\u{f939} a\u{30a}");
    for text in [joined, parted] {
        assert_eq!((&*composed(text), &*decomposed(text)), (joined, parted));
    }
}
