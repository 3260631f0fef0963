import "./account.css";
import { Eye, EyeOff } from "lucide-react";
import { useState } from "react";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";

interface PasswordFieldProps {
  label: string;
  name: string;
  /** It is being chosen, so the rule is shown. */
  choosing?: boolean;
}

export function PasswordField({ label, name, choosing }: PasswordFieldProps) {
  const [shown, setShown] = useState(false);
  return (
    <Field label={label} hint={choosing && "At least 12 characters, such as a few words."}>
      {(control) => (
        <div className="password">
          <input
            {...control}
            {...asTyped}
            name={name}
            type={shown ? "text" : "password"}
            autoComplete={choosing ? "new-password" : "current-password"}
            required
          />
          <Button
            variant="quiet"
            small
            icon={shown ? EyeOff : Eye}
            aria-label="Show what is typed"
            aria-pressed={shown}
            onClick={() => setShown(!shown)}
          />
        </div>
      )}
    </Field>
  );
}

/** Keeps a phone from correcting a name or a password. */
export const asTyped = { autoCapitalize: "none", autoCorrect: "off", spellCheck: false };

/** Tells a password manager whose password the form holds. */
export function PasswordOwner({ name }: { name: string }) {
  return <input hidden readOnly autoComplete="username" value={name} />;
}
