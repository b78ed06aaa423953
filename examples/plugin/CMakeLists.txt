cmake_minimum_required(VERSION 3.25)
project(knapsack LANGUAGES CXX)

find_package(brood REQUIRED)
brood_add_plugin(knapsack knapsack.cpp)
