//! How much of a reply may be shown, when certain strings end it and are no part of it.

pub fn has_stop(text: &str, stops: &[String]) -> bool {
    stops.iter().any(|stop| text.contains(stop))
}

/// Up to the first stop. Of an open reply, also less an end that may yet become one.
pub fn settled<'a>(text: &'a str, stops: &[String], is_open: bool) -> &'a str {
    let may_stop_at = |at: &usize| stops.iter().any(|stop| stop.starts_with(&text[*at..]));
    let unsure = || if is_open { text.char_indices().map(|(at, _)| at).find(may_stop_at) } else { None };
    &text[..stops.iter().filter_map(|stop| text.find(stop)).min().or_else(unsure).unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_shown_is_never_taken_back_and_holds_no_stop() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word =
            |length| (0..random.usize(1..=length)).map(|_| ['a', 'b', 'é'][random.usize(..3)]).collect::<String>();
        for _ in 0..2000 {
            let (stops, mut text, mut shown) = ([word(4), word(4)], String::new(), String::new());
            while !has_stop(&text, &stops) {
                text += &word(2);
                let now = settled(&text, &stops, !has_stop(&text, &stops));
                assert!(now.starts_with(&shown) && !has_stop(now, &stops), "{text} {stops:?}");
                shown = now.to_owned();
            }
            assert!(stops.iter().any(|stop| text[shown.len()..].starts_with(stop)));
        }
    }
}
