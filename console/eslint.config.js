import js from "@eslint/js";
import globals from "globals";

const message = "designers' text must stay text: build with dom.js";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message })),
      ],
    },
  },
  { files: ["tests/**", "bench.js"], languageOptions: { globals: globals.node } },
];
