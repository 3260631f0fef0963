import { Field } from "../../ui/Field";
import { asTyped } from "../account/PasswordField";

/** The two names of a new account. Only for one's own may the browser fill them in. */
export function PersonNameFields({ own }: { own?: boolean }) {
  return (
    <>
      <Field label="Full name">
        {(control) => <input {...control} name="displayName" autoComplete={own ? "name" : "off"} />}
      </Field>
      <Field label="User name or e-mail address" hint="For signing in. It cannot be changed later.">
        {(control) => <input {...control} {...asTyped} name="name" autoComplete={own ? "username" : "off"} required />}
      </Field>
    </>
  );
}
