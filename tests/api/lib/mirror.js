// A client that keeps a scene's buffers from the change feed and manifests alone.
import assert from 'node:assert/strict';

const nameOf = (bin) => `${bin.x},${bin.z},${bin.set}`;

export class Mirror {
  bins = new Map();
  revision = 0;
  fetched = 0;

  constructor(scene, binSize) {
    Object.assign(this, { scene, binSize });
  }

  async take(message) {
    if (message.type === 'change') assert.equal(message.revision, this.revision + 1);
    if (message.type === 'resync' || message.dirty) await this.#refresh(message.dirty);
    if (message.eventId) Object.assign(this, { revision: message.revision, at: message.eventId });
  }

  #touches({ x, z }, [x0, z0, x1, z1]) {
    const size = this.binSize;
    return x * size < x1 && (x + 1) * size > x0 && z * size < z1 && (z + 1) * size > z0;
  }

  async #refresh(rect) {
    const { bins } = await this.scene.get(rect ? `bins?rect=${rect}` : 'bins');
    const known = new Map(this.bins);
    known.forEach((bin, name) => (!rect || this.#touches(bin, rect)) && this.bins.delete(name));
    for (const bin of bins) {
      const old = known.get(nameOf(bin));
      const buffer = old?.hash === bin.hash ? old.buffer : await this.#fetch(bin);
      if (buffer) this.bins.set(nameOf(bin), { ...bin, buffer });
    }
  }

  /** Nothing if it is stale already: the change that made it so is on its way. */
  async #fetch(bin) {
    const reply = await this.scene.send('GET', bin.url);
    this.fetched++;
    assert.ok(reply.status === 200 || reply.json.code === 'stale_bin', `${reply.bytes}`);
    return reply.status === 200 ? reply.bytes : undefined;
  }

  /** Against the plain route of every bin that the server has. */
  async assertCurrent(what = '') {
    const { bins } = await this.scene.get('bins');
    assert.deepEqual([...this.bins.keys()].sort(), bins.map(nameOf).sort(), what);
    for (const bin of bins) {
      const bytes = await this.scene.get(`bins/${bin.x}/${bin.z}/${bin.set}`);
      assert.ok(bytes.equals(this.bins.get(nameOf(bin)).buffer), `${what}: bin ${nameOf(bin)}`);
    }
  }
}
