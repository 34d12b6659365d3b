// The page in which core.test.js runs spinifex.wasm.
import url from 'spinifex.wasm';

import * as core from '../../../clients/web/src/core/index.ts';
import { survey } from './survey.js';

await core.loadCore(url);
globalThis.survey = async (path, ...rest) => {
  const pack = await (await fetch(path)).arrayBuffer();
  return survey(core, new Uint8Array(pack), ...rest);
};
