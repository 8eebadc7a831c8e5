import { Room } from '@colyseus/core';
import { hostWorld } from 'precept-ecr/colyseus';
import { createOnlineShooter, shooterService } from '../../scenes/shooter/online.ts';

/** One arena for each name. It outlives its process. */
export class ShooterRoom extends Room {
  override async onCreate({ arena }: { arena?: unknown }): Promise<void> {
    if (typeof arena !== 'string') throw new Error('name an arena');
    const world = await createOnlineShooter(200);
    await hostWorld(this, world, {
      ...shooterService(world),
      save: { key: `shooter ${arena}`, everySeconds: 1 },
    });
  }
}
