# A user's project. It takes Lanewise from the git URL in LANEWISE_URL, or else from an installation.
cmake_minimum_required(VERSION 4.4)
project(User LANGUAGES C)

if(LANEWISE_URL)
  include(FetchContent)
  FetchContent_Declare(Lanewise GIT_REPOSITORY ${LANEWISE_URL} GIT_TAG ${LANEWISE_TAG})
  FetchContent_MakeAvailable(Lanewise)
else()
  find_package(Lanewise 0.1 REQUIRED)
endif()

add_executable(user user.c)
target_link_libraries(user Lanewise::lanewise)
