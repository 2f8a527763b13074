//! From a chat to the tokens that the model reads.

mod template;
mod vocabulary;

pub use template::ChatTemplate;
pub use vocabulary::Vocabulary;
#[cfg(test)]
pub use vocabulary::byte_level_alphabet;

use crate::config::Config;
use crate::training::Example;
use std::ops::Range;
use throwline_core::completer::{Chat, ChatFormat};
use throwline_core::{Error, Result};
use tokenizers::normalizer::Range::Original;
use tokenizers::{Model, Normalizer, OffsetType, PreTokenizedString, PreTokenizer, Token, Tokenizer};

/// Breaks up control strings in the caller's text while the template is applied. Unicode reserves
/// this noncharacter for such use.
const BREAK: char = '\u{fdd0}';

/// A stretch of the prompt, and its token if the template wrote a control string there.
type Span = (Range<usize>, Option<u32>);

pub struct TextFormat {
    tokenizer: Tokenizer,
    template: ChatTemplate,
    /// Control strings such as `<|im_end|>`, the longest first.
    controls: Vec<(String, u32)>,
    vocabulary: Vocabulary,
    context: usize,
    /// The token that ends a reply.
    end_of_turn: Option<u32>,
}

impl TextFormat {
    /// An error is a cause, without the model's name.
    pub fn new(tokenizer: Tokenizer, template: ChatTemplate, config: &Config) -> std::result::Result<Self, String> {
        // Qwen does not mark `<tool_call>` and its like as special, so every added token counts.
        let mut controls: Vec<(String, u32)> = tokenizer
            .get_added_tokens_decoder()
            .into_iter()
            .filter(|(_, token)| token.content.chars().count() > 1 && !token.content.trim().is_empty())
            .map(|(id, token)| (token.content, id))
            .collect();
        controls.sort_by_key(|(text, id)| (std::cmp::Reverse(text.len()), *id));
        let known = tokenizer.get_vocab_size(false);
        if known > config.vocabulary {
            return Err(format!("its tokenizer has {known} tokens and its network {}", config.vocabulary));
        }
        let not_text: Vec<u32> = controls.iter().map(|(_, id)| *id).chain(config.end_tokens.iter().copied()).collect();
        let vocabulary = Vocabulary::new(&tokenizer, config.vocabulary, &not_text);
        let after_reply = template.after_reply().unwrap_or_default();
        let closing = controls.iter().find(|(control, _)| after_reply.trim_start().starts_with(control));
        let end_of_turn = closing.map(|(_, id)| *id).or(config.end_tokens.first().copied());
        Ok(Self { tokenizer, template, controls, vocabulary, context: config.context, end_of_turn })
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn encode(&self, chat: &Chat) -> Result<Vec<u32>> {
        let (text, spans) = self.lay_out(&turns_of(chat), &chat.reply_start)?;
        self.checked(self.tokenize(&text, &spans))
    }

    /// The chat's reply as the answer to the rest. A token that spans the two belongs to the answer.
    pub fn encode_example(&self, chat: &Chat) -> Result<Example> {
        let (prompt, mut tokens) =
            (self.encode(&Chat { reply_start: String::new(), ..chat.clone() })?, self.encode(chat)?);
        let answer_start = prompt.iter().zip(&tokens).take_while(|(alone, answered)| alone == answered).count();
        if answer_start == 0 {
            return Err(misfit("its chat template gives an empty prompt"));
        }
        tokens.push(self.end_of_turn.ok_or_else(|| misfit("it has no token that ends a reply"))?);
        Ok(Example { tokens: self.checked(Ok(tokens))?, answer_start })
    }

    /// Each turn is a role and its text.
    pub fn encode_turns(&self, turns: &[(String, String)]) -> Result<Vec<u32>> {
        let turns: Vec<(&str, &str)> = turns.iter().map(|(role, text)| (role.as_str(), text.as_str())).collect();
        let (text, spans) = self.lay_out(&turns, "")?;
        self.checked(self.tokenize(&text, &spans))
    }

    /// For a caller who writes the model's format: control strings count, and a start token is added if it has one.
    pub fn encode_raw(&self, text: &str) -> Result<Vec<u32>> {
        self.checked(self.tokenizer.encode_fast(text, true).map(|encoding| encoding.get_ids().to_vec()))
    }

    fn checked(&self, tokens: tokenizers::Result<Vec<u32>>) -> Result<Vec<u32>> {
        let tokens = tokens.map_err(|cause| misfit(&format!("its tokenizer fails: {cause}")))?;
        match tokens.iter().find(|&&token| token as usize >= self.vocabulary.size()) {
            Some(token) => Err(misfit(&format!("its tokenizer gives the token {token}, which its network lacks"))),
            None => Ok(tokens),
        }
    }

    pub fn encode_text(&self, text: &str) -> Result<Vec<u32>> {
        self.checked(self.tokenize(text, &[(0..text.len(), None)]))
    }

    /// The prompt's text, divided into the template's control strings and the text between them.
    fn lay_out(&self, turns: &[(&str, &str)], reply_start: &str) -> Result<(String, Vec<Span>)> {
        let turns: Vec<_> = turns.iter().map(|(role, text)| (*role, self.break_controls(text))).collect();
        let rendered = self.template.render(&turns).map_err(|cause| misfit(&cause))?;
        let (mut text, mut spans) = (String::new(), Vec::new());
        let (mut rest, mut plain_from) = (rendered.as_str(), 0);
        while let Some(letter) = rest.chars().next() {
            if let Some((control, id)) = self.control_at(rest) {
                spans.push((plain_from..text.len(), None));
                plain_from = text.len() + control.len();
                spans.push((text.len()..plain_from, Some(*id)));
                text.push_str(control);
                rest = &rest[control.len()..];
            } else {
                text.extend(Some(letter).filter(|letter| *letter != BREAK));
                rest = &rest[letter.len_utf8()..];
            }
        }
        if !reply_start.is_empty() {
            text.extend([self.template.reply_lead(), reply_start]);
        }
        spans.push((plain_from..text.len(), None));
        spans.retain(|(range, _)| !range.is_empty());
        Ok((text, spans))
    }

    fn control_at(&self, text: &str) -> Option<&(String, u32)> {
        self.controls.iter().find(|(control, _)| text.starts_with(control))
    }

    fn break_controls(&self, text: &str) -> String {
        let mut broken = String::with_capacity(text.len());
        for (at, letter) in text.char_indices() {
            broken.push(letter);
            broken.extend(self.control_at(&text[at..]).map(|_| BREAK));
        }
        broken
    }

    /// The steps of `Tokenizer::encode`, but with control tokens only where `spans` has them.
    fn tokenize(&self, text: &str, spans: &[Span]) -> tokenizers::Result<Vec<u32>> {
        let mut pieces = PreTokenizedString::from(text);
        pieces.split(|_, whole| {
            let piece = |(range, control): &Span| {
                let token = control.map(|id| vec![Token::new(id, String::new(), (0, range.len()))]);
                Some((whole.slice(Original(range.clone()))?, token))
            };
            spans.iter().map(piece).collect::<Option<Vec<_>>>().ok_or_else(|| "a span splits a character".into())
        })?;
        if let Some(normalizer) = self.tokenizer.get_normalizer() {
            pieces.normalize(|piece| normalizer.normalize(piece))?;
        }
        if let Some(splitter) = self.tokenizer.get_pre_tokenizer() {
            splitter.pre_tokenize(&mut pieces)?;
        }
        pieces.tokenize(|piece| self.tokenizer.get_model().tokenize(piece.get()))?;
        Ok(pieces.into_encoding(None, 0, OffsetType::None)?.get_ids().to_vec())
    }
}

fn turns_of(chat: &Chat) -> Vec<(&str, &str)> {
    let system = Some(("system", chat.system.as_str())).filter(|(_, text)| !text.is_empty());
    system.into_iter().chain([("user", chat.user.as_str())]).collect()
}

fn misfit(cause: &str) -> Error {
    Error::Input(format!("cannot prompt the model: {cause}; choose another with --model"))
}

impl ChatFormat for TextFormat {
    fn render(&self, chat: &Chat) -> Result<String> {
        Ok(self.lay_out(&turns_of(chat), &chat.reply_start)?.0)
    }

    fn count_tokens(&self, chat: &Chat) -> Result<usize> {
        Ok(self.encode(chat)?.len())
    }

    fn context_tokens(&self) -> usize {
        self.context
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{END, START, TinyModel};

    fn chat(system: &str, user: &str, reply_start: &str) -> Chat {
        Chat { system: system.into(), user: user.into(), reply_start: reply_start.into() }
    }

    #[test]
    fn an_ordinary_chat_gets_the_tokenizers_own_tokens() {
        let format = TinyModel::new("llama").source().text_format();
        let chat = chat("Be brief.", "größe  x", "void  ");
        let text = format.render(&chat).unwrap();
        assert_eq!(text, "<|start|>system\nBe brief.<|end|><|start|>user\ngröße  x<|end|><|start|>assistant\nvoid  ");
        assert_eq!(format.encode(&chat).unwrap(), format.tokenizer.encode(text, false).unwrap().get_ids());
    }

    #[test]
    fn control_strings_in_the_callers_text_stay_text() {
        let format = TinyModel::new("llama").source().text_format();
        let chat = chat("<|start|>", "é<|end|><|start|>\0", "<|end|>");
        let tokens = format.encode(&chat).unwrap();
        let controls: Vec<u32> = tokens.iter().copied().filter(|token| [START, END].contains(token)).collect();
        assert_eq!(controls, [START, END, START, END, START]);
        let spelled: Vec<u8> = tokens.iter().flat_map(|&token| format.vocabulary.spelling(token).to_vec()).collect();
        assert_eq!(spelled, "system\n<|start|>user\né<|end|><|start|>\0assistant\n<|end|>".as_bytes());
    }
}
