import { commands, type Configuration } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { select } from "../session/selection.ts";
import { Offer, Offers } from "./Offers.tsx";

export function RunConfigurations() {
  const listing = useCommand(commands.listDebugToolsRunConfigurations);
  const configurations = listing.output?.configurations ?? [];
  return (
    <Offers
      title="Run configurations"
      listing={listing}
      advice="This project has no main class. Start the program yourself, and attach to it below."
    >
      {configurations.map((configuration) => (
        <Startable key={configuration.name} configuration={configuration} />
      ))}
    </Offers>
  );
}

function Startable({ configuration }: { configuration: Configuration }) {
  const launch = useCommand(commands.executeDebugToolsRunConfiguration);
  const start = async () => {
    const { output } = await launch.run({ configurationName: configuration.name });
    if (output) select({ connectionId: null, invocationId: null });
  };
  const detail = `${configuration.typeDisplayName} · ${configuration.moduleName}`;
  return <Offer name={configuration.name} detail={detail} verb="Start" action={launch} onAct={start} />;
}
