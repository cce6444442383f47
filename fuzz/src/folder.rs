//! One input as several files. Each starts with a form feed and a line that holds its name.

use std::path::PathBuf;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn unpack(input: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // Without slashes, no file can name one outside the folder.
        let input: Vec<u8> = input.iter().copied().filter(|&byte| byte != b'/').collect();
        for file in input.split(|&byte| byte == b'\x0c') {
            let mut parts = file.splitn(2, |&byte| byte == b'\n');
            if let (Some(Ok(name)), Some(content)) =
                (parts.next().map(str::from_utf8), parts.next())
            {
                // The name may be no file's.
                std::fs::write(folder.path().join(name), content).ok();
            }
        }
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
