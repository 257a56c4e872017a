cmake_minimum_required(VERSION 3.20)
project(signals CXX)

execute_process(COMMAND crowc cmake-module OUTPUT_FILE "${CMAKE_BINARY_DIR}/Crow.cmake" COMMAND_ERROR_IS_FATAL ANY)
include("${CMAKE_BINARY_DIR}/Crow.cmake")

crow_add_python_module(_native signals.crow)
install(TARGETS _native DESTINATION signals)
