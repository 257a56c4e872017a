#include "globe.hpp"

#include <cmath>

#include "planner.hpp"

extern "C" double cruising_speed();

double globe::kilometres(double from_latitude, double from_longitude, double to_latitude, double to_longitude) {
  constexpr double earth_radius = 6371;
  const auto haversine = [](double degrees) { return (1 - std::cos(angles::radians(degrees))) / 2; };
  const double narrowing = std::cos(angles::radians(from_latitude)) * std::cos(angles::radians(to_latitude));
  const double total = haversine(to_latitude - from_latitude) + narrowing * haversine(to_longitude - from_longitude);
  return 2 * earth_radius * std::asin(std::sqrt(total));
}

// Each stop on the way costs an hour and a half.
extern "C" double flight_hours(double kilometres, std::size_t stops) {
  return kilometres / cruising_speed() + 1.5 * double(stops);
}
