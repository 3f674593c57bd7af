// Reads [contract, payload] lines, and prints whether Ajv in strict mode accepts each. The arguments are the schemas.
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";

const schemas = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, "utf8")));
const ajv = new Ajv({ strict: true, schemas });
// Ajv is strict about a schema only once it compiles it.
const validators = new Map(schemas.map((schema) => [schema.$id, ajv.getSchema(schema.$id)]));

const cases = readFileSync(0, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
console.log(JSON.stringify(cases.map(([contract, payload]) => validators.get(`${contract}.schema.json`)(payload))));
