//! The `tokenizer.json` that a GGUF file's vocabulary came from.
//!
//! candle has a converter, but it knows neither SentencePiece nor how SmolLM and Llama 3 split words.

use serde_json::{Map, Value, json};
use tokenizers::Tokenizer;

/// GGUF's token types.
const NORMAL: u64 = 1;
const UNKNOWN: u64 = 2;
const CONTROL: u64 = 3;
const USER_DEFINED: u64 = 4;

pub fn build(metadata: &Value) -> Result<Tokenizer, String> {
    let setting = |key: &str| &metadata[format!("tokenizer.ggml.{key}")];
    let listed = setting("tokens").as_array().ok_or("it has no vocabulary")?;
    let tokens: Vec<&str> = listed.iter().map(|token| token.as_str().unwrap_or_default()).collect();
    let vocabulary: Map<String, Value> =
        tokens.iter().enumerate().map(|(id, &text)| (text.into(), id.into())).collect();
    let types = setting("token_type");
    let kind = |id: usize| types[id].as_u64().unwrap_or(NORMAL);

    let mut json = match setting("model").as_str() {
        Some("gpt2") => byte_level(setting("pre").as_str().unwrap_or("default"), setting("merges"))?,
        Some("llama") => {
            let pieces = tokens.iter().enumerate().filter(|(id, _)| kind(*id) == NORMAL);
            let scores = setting("scores");
            let pieces = pieces.map(|(id, &text)| (text, scores[id].as_f64().unwrap_or(0.0))).collect();
            sentence_piece(pieces, &vocabulary, *setting("add_space_prefix") != false)
        }
        other => {
            return Err(format!("its tokenizer is {}, which throwline does not know", other.unwrap_or("not stated")));
        }
    };
    json["model"]["vocab"] = vocabulary.into();
    json["added_tokens"] = (0..tokens.len())
        .filter(|&id| [UNKNOWN, CONTROL, USER_DEFINED].contains(&kind(id)))
        .map(|id| {
            json!({"id": id, "content": tokens[id], "special": kind(id) != USER_DEFINED,
                   "single_word": false, "lstrip": false, "rstrip": false, "normalized": false})
        })
        .collect();
    Tokenizer::from_bytes(json.to_string()).map_err(|cause| format!("its tokenizer is invalid: {cause}"))
}

fn byte_level(splitter: &str, merges: &Value) -> Result<Value, String> {
    let bytes = |split: bool| json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": split});
    let words = |digits: &str| {
        let pattern = [
            r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+",
            digits,
            r" ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        ];
        json!({"type": "Split", "pattern": {"Regex": pattern.join("|")}, "behavior": "Isolated", "invert": false})
    };
    let is_llama3 = ["llama-bpe", "llama3", "llama-v3"].contains(&splitter);
    let steps = match splitter {
        "default" | "gpt-2" => json!([bytes(true)]),
        "smollm" => json!([{"type": "Digits", "individual_digits": true}, bytes(true)]),
        "qwen2" | "deepseek-r1-qwen" => json!([words(r"\p{N}"), bytes(false)]),
        _ if is_llama3 => json!([words(r"\p{N}{1,3}"), bytes(false)]),
        _ => return Err(format!("its pre-tokenizer is {splitter}, which throwline knows only from a tokenizer.json")),
    };
    Ok(json!({
        "normalizer": (splitter == "qwen2").then(|| json!({"type": "NFC"})),
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "decoder": bytes(true),
        "model": {"type": "BPE", "merges": merges, "ignore_merges": is_llama3},
    }))
}

/// SentencePiece joins the neighbours whose union scores highest; as BPE, that is a merge for every
/// way to cut a piece into two others, in the order of the scores.
fn sentence_piece(mut pieces: Vec<(&str, f64)>, vocabulary: &Map<String, Value>, space_first: bool) -> Value {
    pieces.sort_by(|a, b| b.1.total_cmp(&a.1));
    let merges: Vec<(&str, &str)> = pieces
        .iter()
        .flat_map(|(piece, _)| piece.char_indices().skip(1).map(|(at, _)| piece.split_at(at)))
        .filter(|(left, right)| vocabulary.contains_key(*left) && vocabulary.contains_key(*right))
        .collect();
    let mut normalizers = vec![json!({"type": "Replace", "pattern": {"String": " "}, "content": "▁"})];
    if space_first {
        normalizers.push(json!({"type": "Prepend", "prepend": "▁"}));
    }
    json!({
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "decoder": {"type": "ByteFallback"},
        "model": {"type": "BPE", "merges": merges, "byte_fallback": true},
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentence_piece_scores_decide_the_merges_and_unknown_letters_become_bytes() {
        let tokenizer = build(&json!({
            "tokenizer.ggml.model": "llama",
            "tokenizer.ggml.tokens": ["<s>", "<0x0A>", "▁", "a", "b", "▁a", "ab"],
            "tokenizer.ggml.scores": [0, 0, -9, -9, -9, -2, -1],
            "tokenizer.ggml.token_type": [3, 6, 1, 1, 1, 1, 1],
        }))
        .unwrap();
        assert_eq!(tokenizer.encode("<s>ab a\n", false).unwrap().get_ids(), [0, 2, 6, 5, 1]);
    }

    #[test]
    fn each_family_splits_digits_its_own_way() {
        let ids = |splitter: &str| {
            let metadata = json!({
                "tokenizer.ggml.model": "gpt2",
                "tokenizer.ggml.pre": splitter,
                "tokenizer.ggml.tokens": ["1", "11", "1111"],
                "tokenizer.ggml.merges": ["1 1", "11 11"],
            });
            build(&metadata).map(|tokenizer| tokenizer.encode("1111", false).unwrap().get_ids().to_vec())
        };
        assert_eq!(ids("gpt-2"), Ok(vec![2]));
        assert_eq!(ids("llama-bpe"), Ok(vec![1, 0, 0]));
        assert_eq!(ids("qwen2"), Ok(vec![0; 4]));
        assert_eq!(ids("smollm"), Ok(vec![0; 4]));
        assert!(ids("other").unwrap_err().contains("pre-tokenizer is other"));
    }
}
