import { type DynamicModule, Module, type NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { ConsoleModule } from '#server/console';
import { CoreModule, createHttpAdapter, type Foundation } from '#server/core';
import { LinkAdapter } from '#server/gateway';
import { IdentityModule } from '#server/identity';
import { McpModule } from '#server/mcp';
import { MonitoringModule } from '#server/monitoring';

@Module({})
class AppModule {}

export async function createApp(foundation: Foundation): Promise<NestFastifyApplication> {
  const root: DynamicModule = {
    module: AppModule,
    imports: [CoreModule.on(foundation), IdentityModule, McpModule, MonitoringModule, ConsoleModule],
  };
  const adapter = createHttpAdapter(foundation.settings, foundation.gates, foundation.certificate);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest types its options as a class.
  const options: NestApplicationOptions = {
    logger: foundation.log.forNest(),
    bodyParser: false,
    abortOnError: false,
    // By then every call has been answered. What is left is idle, or a download.
    forceCloseConnections: true,
  };
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, options);
  return app.useWebSocketAdapter(new LinkAdapter(app));
}
