cmake_minimum_required(VERSION 3.20)
project(shop CXX)

execute_process(COMMAND crowc cmake-module OUTPUT_FILE "${CMAKE_BINARY_DIR}/Crow.cmake" COMMAND_ERROR_IS_FATAL ANY)
include("${CMAKE_BINARY_DIR}/Crow.cmake")

add_library(store store/stock.cpp)
target_include_directories(store PUBLIC store/include)
target_compile_definitions(store PUBLIC STORE_LOW_STOCK=3)

# Crow finds the header and the definition through this link.
crow_add_library(orders orders.crow)
target_link_libraries(orders PRIVATE store)

add_executable(till till.cpp)
target_link_libraries(till PRIVATE orders)
