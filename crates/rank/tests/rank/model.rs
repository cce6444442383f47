use locute_rank::{
    FeatureKey, FeatureSink, ItemBuilder, ListsBuilder, Model, ModelBuilder, Symbol, Training,
};

fn symbols<const N: usize>(parts: [&str; N]) -> [Symbol<'_>; N] {
    parts.map(Symbol::new)
}

#[test]
fn every_weight_survives_saving_with_and_without_names() {
    let mut builder = ModelBuilder::default();
    for number in 1..5000 {
        builder.add(&symbols(["1", "(2)", &number.to_string()]), number as f32);
    }
    builder.extras.metadata.insert("grammar".into(), "toy".into());
    builder.extras.attachments.insert("lm".into(), vec![1, 2, 3].into());
    let built = builder.finish();
    assert_eq!(built.names().unwrap().name(0), "1 (2) 1");
    for bytes in [built.to_bytes(), built.without_names().to_bytes()] {
        let model = Model::from_bytes("toy", &bytes).unwrap();
        for number in 0..10_000 {
            let key = FeatureKey::of(&symbols(["1", "(2)"])).then(Symbol::new(&number.to_string()));
            assert_eq!(model.weight(key), if number < 5000 { number as f32 } else { 0.0 });
        }
        assert!(model.uses(&symbols(["1"])) && model.uses(&symbols(["1", "(2)"])));
        assert!(!model.uses(&symbols(["2"])) && !model.uses(&symbols(["1", "(3)"])));
        assert_eq!(model.metadata("grammar"), Some("toy"));
        assert_eq!(**model.attachment("lm").unwrap(), [1, 2, 3]);
    }
}

#[test]
fn mem_files_are_read_and_explained() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("toy.mem");
    let text = ":begin :model 1.\r\n:begin :features 2.\r\n(0) [1 (0) s np vp] 0.25 {1 1 1 1} [0 1]\r\n\
        (1) [1 (0) n_le \"a ] b\"] -2\r\n:end :features.\r\n:end :model.";
    std::fs::write(&path, text).unwrap();
    let model = Model::open(&path).unwrap();
    let mut explainer = model.explainer();
    explainer.add(&symbols(["1", "(0)", "s", "np", "vp"]), 2.0);
    explainer.add(&symbols(["1", "(0)", "s", "vp", "np"]), 1.0);
    explainer.add(&symbols(["1", "(0)", "n_le", "\"a ] b\""]), 1.0);
    let scores: Vec<_> = explainer.contributions().iter().map(|part| part.score()).collect();
    assert_eq!(scores, [-2.0, 0.5]);

    std::fs::write(&path, text.replace("0.25", "much")).unwrap();
    assert!(
        Model::open(&path).err().unwrap().to_string().contains("toy.mem:3: expected a feature")
    );
}

/// The better of two parts is the one whose symbols have the same parity. No weight for a single
/// symbol can say that, and no test part is in the training items.
#[test]
fn the_network_learns_conjunctions_and_scores_alike_everywhere() {
    let extract = |sink: &mut dyn FeatureSink, [a, b, unique]: [usize; 3]| {
        let [a, b, unique] = [a, b, unique].map(|number| number.to_string());
        sink.add(&symbols(["net", "(pair)", &a, &b, &unique]), 1.0);
    };
    let parts = |item: usize| {
        let (a, b) = (item % 4, item / 4 % 2 * 2);
        [[a, b + a % 2, item], [a, b + 1 - a % 2, item]]
    };
    let lists = |items: std::ops::Range<usize>| {
        let (mut lists, mut builder) = (ListsBuilder::default(), ItemBuilder::default());
        for item in items {
            for (part, grade) in parts(item).into_iter().zip([1.0, 0.0]) {
                builder.candidate("", grade);
                extract(&mut builder, part);
            }
            lists.push(&builder.finish(Default::default()));
        }
        lists.finish()
    };
    let (training, test) = (lists(0..400), lists(400..440));
    let trained = Training::default().train(&training).unwrap();
    let model = Model::from_bytes("toy", &trained.model().finish().to_bytes()).unwrap();
    assert_eq!((trained.features, model.len()), (0, 0));
    assert_eq!(
        trained.scoring.scores(&training.item(7)),
        training.item(7).scores(&training.weights(&model))
    );

    let (weights, mut scorer) = (test.weights(&model), model.scorer());
    for (item, number) in test.items().zip(400..) {
        let scores = parts(number).map(|part| {
            let mut explainer = model.explainer();
            extract(&mut explainer, part);
            extract(&mut scorer, part);
            assert_eq!(explainer.contributions()[0].score(), scorer.score());
            scorer.take()
        });
        assert!(scores[0] > scores[1], "{scores:?}");
        assert_eq!(item.scores(&weights), scores);
    }
}
