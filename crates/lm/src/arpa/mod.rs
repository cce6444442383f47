//! The ARPA text format, which all n-gram toolkits share.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

pub(crate) fn is_named_so(path: &std::path::Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(".arpa") || name.ends_with(".arpa.gz")
}
