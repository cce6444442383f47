//! A scratch folder to run commands in.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;

const LOCUTE: &str = env!("CARGO_BIN_EXE_locute");

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("a [b] #é; ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A copy of `tests/samples`, which has a small file of each format.
    pub(crate) fn of_samples() -> Self {
        let folder = Self::with(&[]);
        folder.add(Path::new("tests/samples"));
        folder
    }

    /// Copies in what another folder holds.
    pub(crate) fn add(&self, other: &Path) {
        copy(other, self.0.path());
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[cfg(unix)]
    pub(crate) fn append(&self, name: &str, text: &str) {
        self.write(name, fs::read_to_string(self.path(name)).unwrap_or_default() + text);
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        self.inside(Command::new(LOCUTE), arguments)
    }

    /// The command, after a line of shell such as `ulimit -f 1`.
    #[cfg(unix)]
    pub(crate) fn command_after(&self, setup: &str, arguments: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}; exec \"$0\" \"$@\""), LOCUTE]);
        self.inside(shell, arguments)
    }

    fn inside(&self, mut command: Command, arguments: &str) -> Command {
        command.current_dir(&self.0).env("LOCUTE_CACHE", "cache").args(arguments.split(' '));
        command
    }

    #[track_caller]
    pub(crate) fn output(&self, arguments: &str) -> String {
        String::from_utf8(self.command(arguments).assert().success().get_output().stdout.clone())
            .unwrap()
    }

    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &str, reason: &str) {
        let outcome = self.command(arguments).assert().code(2);
        let message = String::from_utf8_lossy(&outcome.get_output().stderr);
        assert!(message.contains(reason), "{arguments}: {message}");
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}
