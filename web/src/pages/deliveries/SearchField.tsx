import { Field } from "../../ui/Field";
import { SettlingInput } from "../../ui/SettlingInput";

interface SearchFieldProps {
  placeholder: string;
  text: string;
  onSettle: (text: string) => void;
}

export function SearchField(input: SearchFieldProps) {
  return (
    <Field label="Search">{(control) => <SettlingInput {...control} {...input} type="search" maxLength={256} />}</Field>
  );
}
