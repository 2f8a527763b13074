//! The text that fires a throw should show a reader what is wrong with it.

use crate::mocks::Collaboration;
use crate::program::Argument;
use crate::shrink::Judge;
use crate::shrink::telling::{marked, placeholders, with_text};
use crate::win::Win;
use throwline_analysis::style::is_about_bad_data;
use throwline_analysis::words::words_of;
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const BLANK_CHECKS: [&str; 5] = ["hasText(", "isBlank(", "isNotBlank(", "strip()", "trim()"];

/// An empty text would also fail a check for mere emptiness, so a check for a blank one gets a space. `code` decides on the throw.
pub fn use_blank_texts(code: &str, judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    let empty: Vec<_> = program.literals().filter(|(.., literal)| **literal == Literal::Text("".into())).collect();
    if let [(step, position, _)] = empty[..]
        && BLANK_CHECKS.iter().any(|check| code.contains(check))
    {
        judge.still_wins_whole(program.with(step, position, Argument::Literal(Literal::Text(" ".into()))))?;
    }
    Ok(())
}

/// An existing test's `"valid-token"` would contradict the stub that now refuses it.
pub fn mark_what_a_mock_refuses(judge: &mut dyn Judge) -> Result<()> {
    let (winner, catalog) = (judge.winner(), judge.catalog());
    let mut program = winner.program.clone();
    let Some(call) = Collaboration::latest_with_result(&winner.calls).filter(|call| call.is_question(catalog)) else {
        return Ok(());
    };
    let no = Argument::Literal(Literal::number(&Type::Boolean, 0));
    let is_refusal = call.answering_steps(&program).iter().all(|at| program.steps[*at].arguments[1] == no);
    for asked in call.arguments.iter().flatten().flatten().filter(|_| is_refusal) {
        let Argument::Literal(Literal::Text(text)) = asked else { continue };
        if words_of(&text.replace(['-', '.', ' '], "_")).first().is_some_and(|word| word == "valid")
            && let Some(rest) = text.strip_prefix(['v', 'V'])
        {
            let places = program.steps.iter_mut().flat_map(|step| &mut step.arguments);
            for place in places.filter(|place| *place == asked) {
                *place = Argument::Literal(Literal::Text(format!("inv{rest}").into()));
            }
        }
    }
    if program != winner.program {
        judge.still_wins_whole(program)?;
    }
    Ok(())
}

/// A control character is most often only the first thing that a parser refused. A space does as well, and can be read.
pub fn use_printable_texts(judge: &mut dyn Judge) -> Result<()> {
    let is_hidden = |letter: char| letter.is_control() && !letter.is_whitespace();
    for (step, position, literal) in judge.program().literals() {
        let Literal::Text(text) = literal else { continue };
        if !text.contains(is_hidden) {
            continue;
        }
        let program = judge.program();
        let name = program.steps[step].input(position, judge.catalog()).name;
        let phrase = marked("invalid", if name.len() > 1 { &name } else { "text" }).replace('-', " ");
        let with = |text: String| program.with(step, position, Argument::Literal(Literal::Text(text.into())));
        judge.takes_first_of(vec![with(phrase), with(text.replace(is_hidden, " "))])?;
    }
    Ok(())
}

/// A word that a JSON parser has choked on becomes a document that breaks off.
pub fn mark_malformed_json(judge: &mut dyn Judge) -> Result<()> {
    let winner = judge.winner().clone();
    let Some(thrown) = winner.thrown.last() else { return Ok(()) };
    let (Some(class), Some(message)) = (&thrown.cause_class, &thrown.cause_message) else { return Ok(()) };
    if !class.contains("Json") || !is_about_bad_data(class) {
        return Ok(());
    }
    // A parser quotes a text only as far as it takes it for one word.
    let is_quoted = |text: &str| message.contains(&format!("'{}'", text.split('-').next().unwrap_or_default()));
    for (step, position, literal) in winner.program.literals() {
        if matches!(literal, Literal::Text(text) if is_quoted(text)) {
            let broken = Argument::Literal(Literal::Text("{not json".into()));
            judge.still_wins_whole(winner.program.with(step, position, broken))?;
        }
    }
    Ok(())
}

/// A placeholder that a library's exception names, as in "algorithm not available", comes to say that it is unknown.
pub fn mark_what_a_cause_quotes(judge: &mut dyn Judge) -> Result<()> {
    let winner = judge.winner().clone();
    let is_quoted = |text: &str, win: &Win| {
        let message = win.thrown.last().and_then(|thrown| thrown.cause_message.as_deref());
        message.is_some_and(|message| message.split([' ', ':', '"', '\'']).any(|word| word == text))
    };
    for placeholder in placeholders(&winner.program, judge.catalog()) {
        let mark = marked("unknown", &placeholder.parameter);
        if is_quoted(&placeholder.text, &winner)
            && judge.still_wins_whole(with_text(&winner.program, &placeholder, &mark))?.is_some()
        {
            // The message may have had that word by chance.
            if is_quoted(&mark, judge.winner()) {
                break;
            }
            judge.go_back_to(winner.clone());
        }
    }
    Ok(())
}
