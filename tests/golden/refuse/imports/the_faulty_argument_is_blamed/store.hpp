#pragma once
#include <string>

void open(const std::string& name, int* count, long size);
