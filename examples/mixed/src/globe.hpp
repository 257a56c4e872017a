#pragma once

namespace globe {

// Along a great circle, between two places given in degrees.
double kilometres(double from_latitude, double from_longitude, double to_latitude, double to_longitude);

}  // namespace globe
