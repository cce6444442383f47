//! The options that bring in a pretrained language model.

use locute::NeuralModel;

#[derive(clap::Args)]
pub(crate) struct NeuralOptions {
    /// Let a pretrained language model judge the best candidates: a folder, or a name on Hugging Face
    /// such as HuggingFaceTB/SmolLM2-135M
    #[arg(long, value_name = "NAME")]
    pub(crate) neural_lm: Option<String>,
    /// What its log probability counts for [default: as the ranker was trained, or else 0.6]
    #[arg(long, value_name = "WEIGHT", requires = "neural_lm", value_parser = weight)]
    pub(crate) neural_weight: Option<f32>,
}

fn weight(text: &str) -> Result<f32, &'static str> {
    let weight = text.parse().ok().filter(|weight| (0.0..=1e6).contains(weight));
    weight.ok_or("expected a number from 0 to 1000000")
}

impl NeuralOptions {
    pub(crate) fn open(&self) -> locute::Result<Option<NeuralModel>> {
        let mut model = self.neural_lm.as_deref().map(fetch).transpose()?;
        model.iter_mut().for_each(|model| model.weight = self.neural_weight);
        Ok(model)
    }
}

pub(crate) fn fetch(name: &str) -> locute::Result<NeuralModel> {
    NeuralModel::fetch(name, |url| eprintln!("downloading {url}"))
}
