// What clients/web/bundling.js makes of two imports.

declare module 'spinifex.wasm' {
  const url: string;
  export default url;
}

declare module '*?worker' {
  /** The script, with all that it imports. */
  const code: string;
  export default code;
}
