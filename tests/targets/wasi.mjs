// Runs a WASI program with this process's files, folder and environment: node wasi.mjs PROGRAM ARGS...
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";

// Node 20 crashes if it collects garbage inside a fast call of WASI.
setFlagsFromString("--no-turbo-fast-api-calls");

const args = process.argv.slice(2);
const env = { ...process.env, PWD: process.cwd() };
const wasi = new WASI({ version: "preview1", args, env, preopens: { "/": "/" } });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
process.exitCode = wasi.start(instance);
