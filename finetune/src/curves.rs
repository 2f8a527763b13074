//! The losses of a run, as an SVG picture.

use crate::history::History;

const LEFT: f64 = 60.0;
const RIGHT: f64 = 700.0;
const TOP: f64 = 40.0;
const BOTTOM: f64 = 350.0;
const TRAINING: &str = "#0072b2";
const VALIDATION: &str = "#d55e00";

/// For a run that will have `steps` steps.
pub fn plot(history: &History, steps: usize) -> String {
    let training: Vec<(f64, f64)> =
        (1..).zip(&history.steps).map(|(at, step)| (f64::from(at), step.loss.into())).collect();
    let validation: Vec<(f64, f64)> =
        history.validations.iter().map(|seen| (seen.step as f64, seen.loss.into())).collect();
    let highest = training.iter().chain(&validation).fold(0.01, |highest: f64, (_, loss)| highest.max(*loss));
    let (step_gap, loss_gap) = (tick_gap(steps as f64).max(1.0), tick_gap(highest));
    let loss_ticks = (highest / loss_gap).ceil();
    let x = |step: f64| LEFT + (RIGHT - LEFT) * step / steps as f64;
    let y = |loss: f64| BOTTOM - (BOTTOM - TOP) * loss / (loss_ticks * loss_gap);
    let text = |x: f64, y: f64, anchor: &str, colour: &str, words: &str| {
        format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#)
    };

    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 400" font-family="sans-serif" font-size="13">"#
            .into(),
        r#"<title>Loss by step</title><rect width="720" height="400" fill="white"/>"#.into(),
        text(LEFT, 24.0, "start", "black", "Loss per answer token"),
        text(RIGHT - 90.0, 24.0, "end", TRAINING, "training"),
        text(RIGHT, 24.0, "end", VALIDATION, "validation"),
        text((LEFT + RIGHT) / 2.0, 390.0, "middle", "black", "step"),
    ];
    let decimals = (-loss_gap.log10().floor()).max(0.0) as usize;
    for loss in (0..=loss_ticks as usize).map(|tick| tick as f64 * loss_gap) {
        parts.push(format!(r##"<path d="M{LEFT} {:.1}H{RIGHT}" stroke="#ddd"/>"##, y(loss)));
        parts.push(text(LEFT - 8.0, y(loss) + 4.0, "end", "black", &format!("{loss:.decimals$}")));
    }
    for step in (0..=steps).step_by(step_gap as usize) {
        parts.push(text(x(step as f64), BOTTOM + 20.0, "middle", "black", &step.to_string()));
    }
    for (points, colour) in [(&training, TRAINING), (&validation, VALIDATION)] {
        let points: Vec<String> = points.iter().map(|&(step, loss)| format!("{:.1},{:.1}", x(step), y(loss))).collect();
        parts.push(format!(
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="1.5"/>"#,
            points.join(" ")
        ));
    }
    if let Some(best) = history.best() {
        let (x, y) = (x(best.step as f64), y(best.loss.into()));
        parts.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="4" fill="{VALIDATION}"/>"#));
        parts.push(text(x, y - 10.0, "end", VALIDATION, &format!("best: {:.3}", best.loss)));
    }
    parts.join("\n") + "\n</svg>\n"
}

/// 1, 2 or 5 times a power of ten, such that `range` has at most eight of them.
fn tick_gap(range: f64) -> f64 {
    let power = 10f64.powf((range / 8.0).log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|gap| range / gap <= 8.0).unwrap_or(10.0 * power)
}
