#!/bin/sh
# Gives the exports of a Cargo and a Maven fixture to their readers: check-exports.sh PROGRAM FOLDER.
set -eu

program=$(realpath "$1") fixtures=$PWD/tests/fixtures
rm -rf "$2"
mkdir -p "$2"
cd "$2"
cp -R "$fixtures/definitions" cargo
cp -R "$fixtures/maven/definitions" maven
cp "$fixtures/maven/parent.xml" maven
npm install --silent --prefix . ajv-cli@5.0.0 ajv-formats@2.1.1 mutation-testing-report-schema@3.9.0
schema=node_modules/mutation-testing-report-schema/src/mutation-testing-report-schema.json

for project in cargo maven; do
    "$program" measure $project --lcov $project.info --elements $project.json > $project.txt
    genhtml $project.info --branch-coverage --output-directory $project-coverage
    node_modules/.bin/ajv validate --strict=false -c ajv-formats -s $schema -d $project.json
done
