//! Checks a grammar against a treebank.

use locute_chart::Replayer;
use locute_mrs::Mrs;
use locute_tsdb::{Derivation, GoldItem};

use crate::{Answer, Status};

/// Rebuilds an item's derivation. The answer is `Ok`, and has the rebuilt MRS, if that is
/// isomorphic to the stored one.
pub fn replay(replayer: &mut Replayer, item: &GoldItem) -> Answer<Mrs> {
    let derivation = item
        .derivation
        .parse::<Derivation>()
        .map_err(|error| format!("the stored derivation: {error}"));
    let stored = item.mrs.parse::<Mrs>().map_err(|error| format!("the stored MRS: {error}"));
    let (derivation, stored) = match derivation.and_then(|derivation| Ok((derivation, stored?))) {
        Ok(read) => read,
        Err(why) => return Answer::without_result(Status::Invalid, why),
    };
    match replayer.replay(&derivation) {
        Ok(rebuilt) if rebuilt.isomorphic(&stored) => Answer::ok(vec![rebuilt]),
        Ok(rebuilt) => Answer::without_result(
            Status::Failed,
            format!("the rebuilt MRS differs from the stored one: {rebuilt}"),
        ),
        Err(why) => Answer::without_result(Status::Failed, why),
    }
}
