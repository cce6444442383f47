//! The short labels of tree nodes, such as `NP` or `S/PP`.

use crate::{Cell, Grammar, Heap, Node, Type, View};

impl Grammar {
    /// The label of a sign: that of the first label instance with which it unifies, followed by
    /// that of its gap if a meta-label fits. `?` if there is none.
    pub fn label(&self, heap: &mut Heap, sign: &[Cell]) -> String {
        let path = |key, default| self.path_setting(key).or_else(|| self.types.path(default));
        let Some(label_path) = path("label-path", "LNAME") else { return "?".to_owned() };
        let text = |instance: &[Cell], path: &[_]| {
            let ty = View::new(&self.types, instance).get_path(path)?.ty();
            self.types.is_string(ty).then(|| self.types.name(ty))
        };
        let instances =
            || self.instances().iter().map(|instance| self.instance_structure(instance));
        let first_label = |heap: &mut Heap, in_label: &[_], in_sign: &[_]| {
            let mut labels =
                instances().filter_map(|label| Some((label, text(label, &label_path)?)));
            labels
                .find(|(label, _)| fits(heap, label, in_label, sign, in_sign))
                .map_or("?", |found| found.1)
        };
        let mut label = first_label(heap, &[], &[]).to_owned();
        let mut slashed = || {
            let gap = path("recursive-label-path-in-sign", "SYNSEM NONLOC SLASH LIST FIRST")
                .or_else(|| self.types.path("SYNSEM NON-LOCAL SLASH LIST FIRST"))?;
            let local = path("recursive-label-path-in-label", "SYNSEM LOCAL")?;
            View::new(&self.types, sign).get_path(&gap)?;
            let (prefix, suffix) =
                (self.types.path("META-PREFIX")?, self.types.path("META-SUFFIX")?);
            let meta = instances()
                .find(|meta| text(meta, &prefix).is_some() && fits(heap, meta, &[], sign, &[]))?;
            let inner = first_label(heap, &local, &gap);
            Some([text(meta, &prefix)?, inner, text(meta, &suffix).unwrap_or_default()].concat())
        };
        label.extend(slashed());
        label
    }
}

/// Unifies feature by feature, since a label's own type is compatible with no sign's.
fn fits(
    heap: &mut Heap,
    label: &[Cell],
    in_label: &[crate::Feature],
    sign: &[Cell],
    in_sign: &[crate::Feature],
) -> bool {
    heap.clear();
    let (label, sign) = (heap.mount(label), heap.mount(sign));
    let (Some(label), Some(sign)) = (heap.get_path(label, in_label), heap.get_path(sign, in_sign))
    else {
        return false;
    };
    let features = |heap: &Heap, node: Node| -> Vec<_> {
        let ty: Type = heap.type_of(node);
        heap.types().features(ty).to_vec()
    };
    features(heap, label).into_iter().all(|feature| {
        match (heap.get(label, feature), heap.get(sign, feature)) {
            (Some(wanted), Some(found)) => heap.unify(wanted, found),
            _ => true,
        }
    })
}
