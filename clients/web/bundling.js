// How esbuild bundles the client: the editor, the npm package and the tests' pages all go by this.

/**
 * Options that give `src/bundled.d.ts` and `src/glsl.d.ts` their meaning.
 *
 * @param {string} wasm the path of spinifex.wasm
 * @param {'file' | 'dataurl'} wasmLoader whether it goes beside the bundle, or within it
 */
export function bundlingOptions(wasm, wasmLoader) {
  const shared = { bundle: true, target: 'es2022', logLevel: 'warning' };
  const setup = (/** @type {import('esbuild').PluginBuild} */ build) => {
    build.onResolve({ filter: /^spinifex\.wasm$/ }, () => ({ path: wasm }));
    build.onLoad({ filter: /worker\.ts$/ }, async ({ path, suffix }) => {
      if (suffix !== '?worker') return undefined;
      const options = { ...shared, entryPoints: [path], minify: true, write: false };
      const { outputFiles } = await build.esbuild.build(options);
      return { contents: outputFiles[0].text, loader: 'text' };
    });
  };
  return {
    ...shared,
    format: 'esm',
    loader: { '.glsl': 'text', '.wasm': wasmLoader },
    assetNames: '[name]',
    plugins: [{ name: 'spinifex', setup }],
  };
}
