//! The published data set's instructions have Llama 2's chat template in them. It is taken off, so
//! that any model can be trained with its own.

/// The system message and the user's, if `instruction` is in that template.
pub(crate) fn messages(instruction: &str) -> Option<(&str, &str)> {
    let text = instruction.trim();
    let turn = text.strip_prefix("<s>").unwrap_or(text).trim_start().strip_prefix("[INST]")?;
    let turn = turn.strip_suffix("[/INST]")?.trim();
    let parts = turn.strip_prefix("<<SYS>>").and_then(|rest| rest.split_once("<</SYS>>"));
    Some(parts.map_or(("", turn), |(system, user)| (system.trim(), user.trim())))
}

/// The trainer adds the model's own end of turn.
pub(crate) fn answer(output: &str) -> &str {
    output.trim().strip_suffix("</s>").unwrap_or(output).trim()
}
