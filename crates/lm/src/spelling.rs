//! British spellings made American. Training and scoring both apply these rules, so a word that
//! they change wrongly does no harm unless it becomes another word.

/// Beginnings of words, in the order of their first letters. The first that fits is taken.
const BEGINNINGS: [(&str, &str); 38] = [
    ("analyse", "analyze"),
    ("armour", "armor"),
    ("behaviour", "behavior"),
    ("cancelle", "cancele"),
    ("catalogue", "catalog"),
    ("centimetre", "centimeter"),
    ("centred", "centered"),
    ("centre", "center"),
    ("colour", "color"),
    ("defence", "defense"),
    ("endeavour", "endeavor"),
    ("favour", "favor"),
    ("fibre", "fiber"),
    ("flavour", "flavor"),
    ("harbour", "harbor"),
    ("honour", "honor"),
    ("humour", "humor"),
    ("kilometre", "kilometer"),
    ("labelle", "labele"),
    ("labelli", "labeli"),
    ("labour", "labor"),
    ("licence", "license"),
    ("litre", "liter"),
    ("metre", "meter"),
    ("millimetre", "millimeter"),
    ("modelle", "modele"),
    ("modelli", "modeli"),
    ("mould", "mold"),
    ("neighbour", "neighbor"),
    ("odour", "odor"),
    ("offence", "offense"),
    ("plough", "plow"),
    ("rumour", "rumor"),
    ("splendour", "splendor"),
    ("theatre", "theater"),
    ("travelle", "travele"),
    ("travelli", "traveli"),
    ("tumour", "tumor"),
];
const AFTER_IS: [&str; 6] = ["e", "ed", "es", "ing", "ation", "ations"];
/// These tell *organise* and *realise* from *promise* and *exercise*.
const BEFORE_IS: [&str; 14] =
    ["al", "an", "ar", "as", "at", "er", "gn", "ic", "il", "im", "it", "on", "or", "rd"];

/// Respells a lower-case word in place.
pub(crate) fn americanize(word: &mut String) {
    if word.len() < 5 {
        return;
    }
    let first = word.as_bytes()[0];
    let from = BEGINNINGS.partition_point(|(british, _)| british.as_bytes()[0] < first);
    let mut likely =
        BEGINNINGS[from..].iter().take_while(|(british, _)| british.as_bytes()[0] == first);
    if let Some((british, american)) = likely.find(|(british, _)| word.starts_with(british)) {
        word.replace_range(..british.len(), american);
    }
    let stem = AFTER_IS.iter().find_map(|ending| word.strip_suffix(ending)?.strip_suffix("is"));
    if let Some(stem) = stem
        && stem.len() >= 4
        && BEFORE_IS.iter().any(|ending| stem.ends_with(ending))
    {
        word.replace_range(stem.len()..stem.len() + 2, "iz");
    }
}
