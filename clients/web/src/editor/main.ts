// Starts the page.
import { Api } from '../api/index.ts';

const { version } = await new Api().call('get', '/v1/health');
document.body.append(`Spinifex ${version}`);
