//! Bar charts, saved beside the benchmark's other temporary files.

use std::path::Path;

use indoc::formatdoc;

const LABEL_WIDTH: f64 = 140.0;
const LONGEST_BAR: f64 = 420.0;
const ROW: usize = 22;

/// `mark` is a value at which to draw a line.
pub fn save(name: &str, title: &str, bars: &[(String, f64)], mark: Option<f64>) {
    let scale = LONGEST_BAR / bars.iter().map(|&(_, value)| value).chain(mark).fold(0.0, f64::max);
    let height = ROW * (bars.len() + 2);
    let mut svg = formatdoc! {r#"
        <svg xmlns="http://www.w3.org/2000/svg" width="620" height="{height}" font-family="sans-serif" font-size="13">
        <rect width="100%" height="100%" fill="white"/>
        <text x="10" y="18" font-weight="bold">{title}</text>
    "#};
    if let Some(mark) = mark {
        svg += &format!(
            "<path d=\"M{:.0} 26V{}\" stroke=\"silver\"/>\n",
            LABEL_WIDTH + mark * scale,
            height - 8
        );
    }
    for (row, (label, value)) in bars.iter().enumerate() {
        let (top, width, decimals) = (32 + ROW * row, value * scale, if *value < 10.0 { 2 } else { 0 });
        svg += &formatdoc! {r#"
            <text x="{left}" y="{line}" text-anchor="end">{label}</text>
            <rect x="{LABEL_WIDTH}" y="{top}" width="{width:.1}" height="16" fill="steelblue"/>
            <text x="{right:.0}" y="{line}">{value:.decimals$}</text>
        "#, left = LABEL_WIDTH - 8.0, line = top + 13, right = LABEL_WIDTH + width + 6.0};
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.svg"));
    std::fs::write(&path, svg + "</svg>\n").unwrap();
    println!("\n(chart: {})", path.display());
}
