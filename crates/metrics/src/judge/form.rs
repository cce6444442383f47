use super::Study;
use super::study::Question;

impl Study {
    /// The form: one HTML page that loads nothing, sends nothing and names no system.
    pub fn form(&self) -> String {
        let questions: String = self
            .questions
            .iter()
            .zip(1..)
            .map(|(question, number)| fieldset(question, number))
            .collect();
        // The questions go in last, so that nothing in them is taken for a placeholder.
        include_str!("form.html")
            .replace("@STUDY@", &escape(&self.id))
            .replace("@QUESTIONS@", &questions)
    }
}

fn fieldset(question: &Question, number: usize) -> String {
    let mut html = format!("<fieldset><legend>Question {number}</legend>\n");
    if !question.context.is_empty() {
        html += &format!("<p class=\"context\" dir=\"auto\">{}</p>\n", escape(&question.context));
    }
    for (index, sentence) in question.sentences.iter().enumerate() {
        let name = format!("q{number}s{index}");
        html += &format!("<div role=\"radiogroup\" aria-labelledby=\"{name}-text\">");
        html += &format!("<span id=\"{name}-text\" dir=\"auto\">{}</span>", escape(sentence));
        for rank in 1..=question.sentences.len() {
            html += &format!(
                "<label><input type=\"radio\" name=\"{name}\" value=\"{rank}\">{rank}</label>"
            );
        }
        html += "</div>\n";
    }
    html + "</fieldset>\n"
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
