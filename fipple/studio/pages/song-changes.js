import { api, query } from "./api.js";
import { button, confirmed, dialog, field, form, input, toast, uploadButton } from "./dom.js";

/**
 * The buttons that change one song of the library, as far as this user may.
 * @param {{title: string, may_change: boolean, has_backing: boolean, may_change_backing: boolean}} song
 * @param {Element} working Where an upload shows its progress.
 * @param {(title?: string) => Promise<void>} changed Shows the library afresh. It is given any new title.
 */
export function changeButtons({ title, may_change, has_backing, may_change_backing }, working, changed) {
  function rename() {
    /** @param {{title: string}} values */
    async function save(values) {
      const renamed = await api("PATCH", `/songs${query({ title })}`, values);
      box.close();
      toast(`Renamed ${title} to ${renamed.title}.`);
      await changed(renamed.title);
    }
    const typed = input("title", { value: title, maxlength: 120, required: "", autofocus: "" });
    const box = dialog(
      `Rename ${title}`,
      form("Save the title", save, field("Title", typed, "Its takes, plans and assignments follow.")),
      button("Keep the old title", () => box.close()),
    );
  }

  /** @param {File} file */
  async function replace(file) {
    const path = `/songs${query({ title, name: file.name })}`;
    let answer = await api("PUT", path, file);
    if (!answer.replaced) {
      const question = `${file.name} is another piece. Replace ${title} with it, and begin afresh?`;
      if (!(await confirmed(question, "Replace"))) return null;
      answer = await api("PUT", `${path}&sure=true`, file);
    }
    toast(answer.text);
    await changed();
    return null;
  }

  /** @param {File} file */
  async function addBacking(file) {
    await api("POST", `/songs/backing${query({ title, name: file.name })}`, file);
    toast("The orchestra is ready. Choose it under Play along.");
    await changed();
    return null;
  }

  async function removeBacking() {
    if (!(await confirmed(`Delete the backing of ${title}?`, "Delete"))) return;
    await api("DELETE", `/songs/backing${query({ title })}`);
    await changed();
  }

  async function remove() {
    if (!(await confirmed(`Delete ${title}? Its takes are kept.`, "Delete"))) return;
    await api("DELETE", `/songs${query({ title })}`);
    await changed();
  }

  return [
    !has_backing && uploadButton("Add a backing", working, addBacking),
    has_backing &&
      may_change_backing && [
        uploadButton("Replace the backing", working, addBacking),
        button("Delete the backing", removeBacking, "danger"),
      ],
    may_change && [
      button("Rename", rename),
      uploadButton("Replace the score", working, replace),
      button("Delete", remove, "danger"),
    ],
  ];
}
