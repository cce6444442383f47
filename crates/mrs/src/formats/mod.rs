//! The ways of writing a meaning down.

mod builder;
mod cursor;
pub(crate) mod eds;
pub(crate) mod json;
pub(crate) mod mrx;
mod network_builder;
pub(crate) mod penman;
pub(crate) mod simple_dmrs;
pub(crate) mod simple_mrs;

use std::fmt;
use std::str::FromStr;

pub(crate) use builder::set_feature;

use crate::Mrs;
use crate::network::Network;

/// A format to write in. [`Reader`](crate::Reader) recognizes each of them by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// The bracketed format of ACE and the treebanks.
    #[default]
    SimpleMrs,
    /// MRS as JSON.
    MrsJson,
    /// MRS as XML.
    Mrx,
    /// Dependency MRS as plain text.
    SimpleDmrs,
    /// Dependency MRS as JSON.
    DmrsJson,
    /// Dependency MRS in PENMAN notation.
    DmrsPenman,
    /// Elementary Dependency Structures as plain text.
    Eds,
    /// Elementary Dependency Structures as JSON.
    EdsJson,
}

/// A meaning that PENMAN notation cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("PENMAN notation holds one connected graph, and {0}")]
pub struct Disconnected(String);

impl Format {
    /// Every format.
    pub const ALL: [Self; 8] = [
        Self::SimpleMrs,
        Self::MrsJson,
        Self::Mrx,
        Self::SimpleDmrs,
        Self::DmrsJson,
        Self::DmrsPenman,
        Self::Eds,
        Self::EdsJson,
    ];

    /// Its name on the command line, which is also PyDelphin's.
    pub fn name(self) -> &'static str {
        match self {
            Self::SimpleMrs => "simplemrs",
            Self::MrsJson => "mrs-json",
            Self::Mrx => "mrx",
            Self::SimpleDmrs => "simpledmrs",
            Self::DmrsJson => "dmrs-json",
            Self::DmrsPenman => "dmrs-penman",
            Self::Eds => "eds",
            Self::EdsJson => "eds-json",
        }
    }

    /// Writes `mrs` on one line.
    pub fn write(self, mrs: &Mrs) -> Result<String, Disconnected> {
        Ok(match self {
            Self::SimpleMrs => mrs.to_string(),
            Self::MrsJson => json::write_mrs(mrs),
            Self::Mrx => fmt::from_fn(|f| mrx::write(mrs, f)).to_string(),
            Self::SimpleDmrs => {
                fmt::from_fn(|f| simple_dmrs::write(&Network::dmrs(mrs), f)).to_string()
            }
            Self::DmrsJson => json::write_dmrs(&Network::dmrs(mrs)),
            Self::DmrsPenman => penman::write(&Network::dmrs(mrs))?,
            Self::Eds => fmt::from_fn(|f| eds::write(&Network::eds(mrs), f)).to_string(),
            Self::EdsJson => json::write_eds(&Network::eds(mrs)),
        })
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let format = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        format.ok_or_else(|| format!("the formats are {}", Self::ALL.map(Self::name).join(", ")))
    }
}
