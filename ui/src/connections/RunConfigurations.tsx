import { launch, listConfigurations, useLaunching } from "../start/launching.ts";
import { Offer, Offers } from "./Offers.tsx";

export function RunConfigurations() {
  const { configurations, notes, error, starting } = useLaunching();
  return (
    <Offers
      title="Run configurations"
      listing={{ output: configurations, error, run: listConfigurations }}
      advice="This project has no main class. Start the program yourself, and attach to it below."
      notes={notes}
    >
      {(configurations ?? []).map(({ name, typeDisplayName, moduleName }) => (
        <Offer
          key={name}
          name={name}
          detail={`${typeDisplayName} · ${moduleName}`}
          verb="Start"
          disabled={starting !== null}
          progress={starting?.name === name ? starting.progress : null}
          onAct={() => void launch(name)}
        />
      ))}
    </Offers>
  );
}
