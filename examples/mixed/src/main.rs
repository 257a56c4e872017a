//! Plans a flight between two cities.

include!(concat!(env!("OUT_DIR"), "/planner.rs"));

use std::process::ExitCode;

use routes::{Failure, Position, Route};

const CITIES: [(&str, f64, f64); 6] = [
    ("Lisbon", 38.7, -9.1),
    ("Oslo", 59.9, 10.8),
    ("Helsinki", 60.2, 24.9),
    ("Istanbul", 41.0, 29.0),
    ("Delhi", 28.6, 77.2),
    ("Tokyo", 35.7, 139.7),
];

const FLIGHTS: [(&str, &str); 6] = [
    ("Lisbon", "Oslo"),
    ("Oslo", "Helsinki"),
    ("Helsinki", "Tokyo"),
    ("Lisbon", "Istanbul"),
    ("Istanbul", "Delhi"),
    ("Delhi", "Tokyo"),
];

unsafe extern "C" {
    safe fn flight_hours(kilometres: f64, stops: usize) -> f64;
}

/// In kilometres an hour.
#[unsafe(no_mangle)]
extern "C" fn cruising_speed() -> f64 {
    850.0
}

/// `CLOSED=Oslo` closes an airport.
fn plan(from: &str, to: &str) -> Result<Route, Failure> {
    let mut network = routes::empty_network();
    for (name, latitude, longitude) in CITIES {
        network.add_city(name, Position { latitude, longitude });
    }
    for (a, b) in FLIGHTS {
        network.connect(a, b)?;
    }
    let closed = std::env::var("CLOSED").unwrap_or_default();
    network.shortest(from, to, |city| city != closed)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [from, to] = &arguments[..] else {
        eprintln!("usage: mixed FROM TO");
        return ExitCode::from(2);
    };
    match plan(from, to) {
        Ok(Route { cities, kilometres }) => {
            let hours = flight_hours(kilometres, cities.len().saturating_sub(2));
            println!("{}: {kilometres:.0} km, {hours:.1} hours", cities.join(" - "));
            ExitCode::SUCCESS
        }
        Err(failure) => {
            eprintln!("{failure}");
            ExitCode::FAILURE
        }
    }
}
