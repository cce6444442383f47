//! Commands run on files: as people save them, past each limit, and when a run goes wrong.

mod folder;
mod forms;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod safety;
mod stored;
mod text;
